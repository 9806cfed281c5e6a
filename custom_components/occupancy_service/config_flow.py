"""Every way to an entry ends at the service's lasting id, so one service never gets two."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import probatio
from homeassistant.config_entries import (
    SOURCE_IGNORE,
    SOURCE_REAUTH,
    SOURCE_RECONFIGURE,
    ConfigEntry,
    ConfigEntryState,
    ConfigFlow,
    ConfigFlowResult,
)
from homeassistant.const import CONF_API_KEY, CONF_HOST, CONF_PORT, CONF_URL, CONF_VERIFY_SSL
from homeassistant.helpers.selector import TextSelector, TextSelectorConfig, TextSelectorType
from homeassistant.helpers.service_info.hassio import HassioServiceInfo
from homeassistant.helpers.service_info.zeroconf import ZeroconfServiceInfo
from homeassistant.util.network import is_ip_address
from yarl import URL

from .client import InvalidAuthError, ServiceError, WrongServiceError, client_for
from .const import CONF_APP, DOMAIN, TITLE

_DEFAULT_PORT = 8000
_PASSWORD = TextSelector(TextSelectorConfig(type=TextSelectorType.PASSWORD))
_KEY = probatio.Schema({probatio.Required(CONF_API_KEY): _PASSWORD})


def _address_form(key: probatio.Marker) -> probatio.Schema:
    return probatio.Schema(
        {probatio.Required(CONF_URL): str, key: _PASSWORD, probatio.Optional(CONF_VERIFY_SSL, default=True): bool}
    )


class InvalidUrlError(ServiceError):
    code = "invalid_url"


class OccupancyConfigFlow(ConfigFlow, domain=DOMAIN):
    _discovered: Mapping[str, Any] = {}

    async def async_step_user(self, user_input: dict[str, Any] | None = None) -> ConfigFlowResult:
        return await self._ask("user", _address_form(probatio.Required(CONF_API_KEY)), {}, user_input)

    async def async_step_reconfigure(self, user_input: dict[str, Any] | None = None) -> ConfigFlowResult:
        form = _address_form(probatio.Optional(CONF_API_KEY))
        return await self._ask("reconfigure", form, self._get_reconfigure_entry().data, user_input)

    async def async_step_reauth(self, entry_data: Mapping[str, Any]) -> ConfigFlowResult:
        return await self.async_step_reauth_confirm()

    async def async_step_reauth_confirm(self, user_input: dict[str, Any] | None = None) -> ConfigFlowResult:
        return await self._ask("reauth_confirm", _KEY, self._get_reauth_entry().data, user_input)

    async def async_step_zeroconf(self, discovery_info: ZeroconfServiceInfo) -> ConfigFlowResult:
        if not (identity := discovery_info.properties.get("id")):
            return self.async_abort(reason="not_found")
        entry = await self.async_set_unique_id(identity)
        if entry and not _may_have_moved(entry):
            self._abort_if_unique_id_configured()
        if not (url := await self._first_to_answer(discovery_info)):
            return self.async_abort(reason="not_found")
        self._abort_if_unique_id_configured(updates={CONF_URL: url})
        self._discovered = {CONF_URL: url}
        self.context["title_placeholders"] = {"name": f"{TITLE} ({URL(url).host})"}
        return await self.async_step_zeroconf_confirm()

    async def async_step_zeroconf_confirm(self, user_input: dict[str, Any] | None = None) -> ConfigFlowResult:
        return await self._ask("zeroconf_confirm", _KEY, self._discovered, user_input)

    async def async_step_hassio(self, discovery_info: HassioServiceInfo) -> ConfigFlowResult:
        config = discovery_info.config
        self._discovered = {
            CONF_URL: str(URL.build(scheme="http", host=config[CONF_HOST], port=config[CONF_PORT])),
            CONF_API_KEY: config[CONF_API_KEY],
            CONF_APP: discovery_info.slug,
        }
        entry = await self.async_set_unique_id(config["service_id"])
        if entry and entry.source != SOURCE_IGNORE:
            return self.async_update_reload_and_abort(
                entry,
                data_updates=self._discovered,
                reason="already_configured",
                reload_even_if_entry_is_unchanged=entry.state is not ConfigEntryState.LOADED,
            )
        self._abort_if_unique_id_configured()
        self.context["title_placeholders"] = {"name": discovery_info.name}
        return await self.async_step_hassio_confirm()

    async def async_step_hassio_confirm(self, user_input: dict[str, Any] | None = None) -> ConfigFlowResult:
        self._set_confirm_only()
        return await self._ask("hassio_confirm", None, self._discovered, user_input)

    async def _ask(
        self, step: str, form: probatio.Schema | None, known: Mapping[str, Any], given: dict[str, Any] | None
    ) -> ConfigFlowResult:
        data, errors, detail = {**known, **(given or {})}, {}, ""
        if given is not None:
            try:
                return await self._finish(_tidied(data))
            except ServiceError as error:
                errors, detail = {"base": error.code}, error.detail
        shown = {name: value for name, value in data.items() if name != CONF_API_KEY}
        return self.async_show_form(
            step_id=step,
            data_schema=form and self.add_suggested_values_to_schema(form, shown),
            errors=errors,
            description_placeholders={"url": data.get(CONF_URL, ""), "detail": detail},
        )

    async def _finish(self, data: dict[str, Any]) -> ConfigFlowResult:
        client = client_for(self.hass, data)
        identity = (await client.catalog())["service_id"]
        if self.source in (SOURCE_REAUTH, SOURCE_RECONFIGURE):
            entry = self._get_reauth_entry() if self.source == SOURCE_REAUTH else self._get_reconfigure_entry()
            if identity != entry.unique_id:
                raise WrongServiceError
            await client.register()
            return self.async_update_reload_and_abort(entry, data=data)
        await self.async_set_unique_id(identity, raise_on_progress=False)
        self._abort_if_unique_id_configured()
        await client.register()  # which also shows that the key may make changes
        await self._remove_predecessor(data)
        return self.async_create_entry(title=TITLE, data=data)

    async def _remove_predecessor(self, data: Mapping[str, Any]) -> None:
        """An app that was installed afresh is a new service. The old one's entities would keep the ids from it."""
        for entry in self._async_current_entries(include_ignore=False):
            if CONF_APP in data and entry.data.get(CONF_APP) == data[CONF_APP]:
                await self.hass.config_entries.async_remove(entry.entry_id)

    async def _first_to_answer(self, discovery_info: ZeroconfServiceInfo) -> str | None:
        """The service lists all of its machine's addresses, some of which may be of networks inside it."""
        for address in discovery_info.addresses:
            url = str(URL.build(scheme="http", host=address, port=discovery_info.port))
            with suppress(ServiceError):
                await client_for(self.hass, {CONF_URL: url}).check_health()
                return url
        return None


def _may_have_moved(entry: ConfigEntry) -> bool:
    """Anyone can advertise, so the key goes to a new address only if a bare IP address has stopped working."""
    url = URL(entry.data.get(CONF_URL, ""))
    working = entry.state is ConfigEntryState.LOADED and entry.runtime_data.last_update_success
    return not working and url.scheme == "http" and is_ip_address(url.host or "")


def _tidied(data: Mapping[str, Any]) -> dict[str, Any]:
    """`pi.local` becomes `http://pi.local:8000`, and an address that was copied from the dashboard loses its page."""
    text, key = data[CONF_URL].strip(), data[CONF_API_KEY].strip()
    try:
        url = URL(text if "://" in text else f"http://{text}")
        if "://" not in text and url.explicit_port is None:
            url = url.with_port(_DEFAULT_PORT)
    except ValueError as error:
        raise InvalidUrlError from error
    if url.scheme not in ("http", "https") or not url.host or url.user is not None:
        raise InvalidUrlError
    if not key.isprintable():
        raise InvalidAuthError
    return {**data, CONF_URL: str(url.with_query(None).with_fragment(None)).rstrip("/"), CONF_API_KEY: key}
