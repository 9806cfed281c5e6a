"""Run Home Assistant Core on loopback, with its own Python: run_home_assistant.py FOLDER PORT.

Unlike `hass`, this starts no analytics and no mDNS, probes no route and installs nothing. It writes FOLDER/ready when
it is up. If FOLDER/seed.json exists, it stores that, writes FOLDER/token and ends. If FOLDER/tls_port
exists, it also serves HTTPS there.
"""

import asyncio
import json
import logging
import signal
import ssl
import sys
from datetime import timedelta
from pathlib import Path

import aiohttp
from aiohttp import web
from homeassistant import bootstrap, config, core, loader
from homeassistant.components.http import config as http_config
from homeassistant.components.network import util as network_util
from homeassistant.helpers import aiohttp_client, area_registry, entity_registry, recorder


class Resolver(aiohttp.ThreadedResolver):
    async def real_close(self):
        await self.close()


bootstrap.DEFAULT_INTEGRATIONS = {"network"}
aiohttp_client._async_make_resolver = lambda hass: Resolver()
network_util.async_get_source_ip = lambda target_ip: "127.0.0.1"


def listen_on(folder, port):
    """`http:` in YAML is only a trial of five minutes, so this writes the stored setting."""
    stable = {**http_config._DEFAULT_CONFIG, "server_host": ["127.0.0.1"], "server_port": port}
    stored = {
        "version": http_config.STORAGE_VERSION,
        "minor_version": http_config.STORAGE_MINOR_VERSION,
        "key": "http",
        "data": {"stable": stable, "pending": None, "yaml_migration_done": True},
    }
    (folder / ".storage/http").write_text(json.dumps(stored))


async def plant(hass, seed):
    for area_name, entities in seed["areas"].items():
        area_id = area_registry.async_get(hass).async_get_or_create(area_name).id if area_name else None
        registry = entity_registry.async_get(hass)
        for entity_id, attributes in entities.items():
            domain, object_id = entity_id.split(".")
            registry.async_get_or_create(
                domain,
                attributes.get("platform", "simulated"),
                entity_id,
                suggested_object_id=object_id,
                original_device_class=attributes.get("device_class"),
                unit_of_measurement=attributes.get("unit_of_measurement"),
            )
            registry.async_update_entity(entity_id, area_id=area_id)
    for at, entity_id, state, attributes in seed["states"]:
        hass.states.async_set(entity_id, state, attributes, timestamp=at)
        await asyncio.sleep(0)
    await recorder.get_instance(hass).async_block_till_done()  # a shutdown waits only so long


async def serve_https(hass, folder):
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    context.load_cert_chain(folder / "certificate.pem", folder / "key.pem")
    await web.TCPSite(
        hass.http.runner, "127.0.0.1", int((folder / "tls_port").read_text()), ssl_context=context
    ).start()


async def make_token(hass, group):
    user = await hass.auth.async_create_user(group, group_ids=[group])
    refresh = await hass.auth.async_create_refresh_token(
        user, client_name=group, token_type="long_lived_access_token", access_token_expiration=timedelta(days=1)
    )
    return hass.auth.async_create_access_token(refresh)


async def main(folder, port):
    listen_on(folder, port)
    hass = core.HomeAssistant(str(folder))
    loader.async_setup(hass)
    hass.config.skip_pip = True
    assert await bootstrap.async_from_config_dict(await config.async_hass_config_yaml(hass), hass)
    await hass.async_start()
    await hass.async_block_till_done()
    if (seed := folder / "seed.json").exists():
        await plant(hass, json.loads(seed.read_text()))
        seed.unlink()
        tokens = [await make_token(hass, group) for group in ("system-admin", "system-users")]
        (folder / "token").write_text("\n".join(tokens))
    else:
        if (folder / "tls_port").exists():
            await serve_https(hass, folder)
        stop = asyncio.Event()
        hass.loop.add_signal_handler(signal.SIGTERM, stop.set)
        (folder / "ready").touch()
        await stop.wait()
    await hass.async_stop()


logging.basicConfig(level=logging.WARNING)
asyncio.run(main(Path(sys.argv[1]).resolve(), int(sys.argv[2])))
