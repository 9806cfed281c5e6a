"""A Home Assistant package that uses the REST routes only."""

import json
import re
from typing import Any

from occupancy.hubs.config_templates.subject import HEARTBEAT_MINUTES, KEY_PLACEHOLDER, Subject
from occupancy.sensors.kinds import CONTACTS, DETECTORS, HEARTBEAT
from occupancy.spaces.linking.names import PREFIX, fingerprint, slug

_HEADER = f"""\
# Save this as a package (see "Packages" in Home Assistant's documentation), add this line to secrets.yaml, and restart:
#   occupancy_authorization: Bearer {KEY_PLACEHOLDER}
# Check the entity ids. Where a sensor's name is not one, the id is a guess: change it wherever it stands.
"""
_TEXT = "tag:yaml.org,2002:str"
_ENTITY_ID = re.compile(r"[a-z_]+\.[a-z0-9]+(?:_[a-z0-9]+)*")
_POLL_SECONDS = 10
_COMMIT_SECONDS = 7  # the recorder commits every 5
_BINARY = (*DETECTORS, *CONTACTS)
# Home Assistant ignores the status code, and would read an error or a null as "off".
_HAS_ANSWER = "{{ value_json is defined and value_json.get('occupied') is boolean }}"


class _Secret(str):
    """The name of an entry in secrets.yaml."""


def render(subject: Subject) -> str:
    import yaml

    class Dumper(yaml.SafeDumper):
        def ignore_aliases(self, data: object) -> bool:
            return True

    Dumper.add_representer(_Secret, lambda dumper, name: dumper.represent_scalar("!secret", str(name)))
    Dumper.add_representer(str, lambda dumper, text: dumper.represent_scalar(_TEXT, text, '"' if "'" in text else None))
    document = _Package(subject).document()
    return _HEADER + yaml.dump(document, Dumper=Dumper, allow_unicode=True, sort_keys=False, width=1000)


def _literal(value: object) -> str:
    """As a constant inside a template, where no character of it is special."""
    return json.dumps(value, ensure_ascii=False)


class _Package:
    def __init__(self, subject: Subject) -> None:
        self._subject = subject
        self._id = PREFIX + subject.slug
        self._unique_id = f"{PREFIX}rest_{fingerprint(subject.space)}"
        self._title = "Occupancy " + subject.slug.replace("_", " ")  # Home Assistant derives entity ids from it
        self._polled, self._instant = f"binary_sensor.{self._id}_polled", f"binary_sensor.{self._id}_instant"
        self._names: dict[str, str] = {}
        for name, sensor in subject.sensors.items():
            # Each goes under its own id, so that a replaced device's "unavailable" is not taken for its successor's.
            if ids := list(filter(_ENTITY_ID.fullmatch, subject.names_of(name))):
                self._names |= {entity_id: entity_id for entity_id in ids}
            else:
                domain = "binary_sensor" if sensor.kind in _BINARY else "sensor"
                self._names[f"{domain}.{slug(name, {id_.partition('.')[2] for id_ in self._names})}"] = name

    def document(self) -> dict[str, Any]:
        headers = {"Authorization": _Secret("occupancy_authorization")}
        sends = {"headers": headers, "content_type": "application/json", "payload": "{{ body | to_json }}"}
        return {
            "rest": [
                {"resource": self._subject.url("predict"), "headers": headers, "scan_interval": _POLL_SECONDS}
                | self._polled_sensors()
            ],
            "rest_command": {
                f"{self._id}_readings": {"url": self._subject.url("readings"), "method": "post", **sends},
                f"{self._id}_fit": {"url": self._subject.url("fit"), "method": "post", **sends},
                f"{self._id}_override": {"url": self._subject.override_url, "method": "put", **sends},
            },
            "template": [self._instant_sensor()],
            f"automation {self._id}": [self._send_changes(), self._fill_gaps(), self._heartbeat()]
            if self._names
            else [],
            "script": {
                f"{self._id}_upload_history": self._upload_history(),
                f"{self._id}_i_am_here": self._override("I am here", occupied=True),
                f"{self._id}_nobody_is_here": self._override("nobody is here", occupied=False),
            },
        }

    def _polled_sensors(self) -> dict[str, Any]:
        occupancy = {
            "name": f"{self._title} polled",
            "unique_id": f"{self._unique_id}_polled",
            "device_class": "occupancy",
            "value_template": "{{ value_json.occupied }}",
            "availability": _HAS_ANSWER,
        }
        probability = {
            "name": f"{self._title} polled probability",
            "unique_id": f"{self._unique_id}_probability",
            "unit_of_measurement": "%",
            "value_template": "{{ (value_json.probability * 20) | round | int * 5 }}",
            "availability": _HAS_ANSWER,
        }
        return {"binary_sensor": [occupancy], "sensor": [probability]}

    def _instant_sensor(self) -> dict[str, Any]:
        """Takes the answer to each posted reading, and otherwise follows the polled sensor."""
        answer = f"(trigger.event.data.state if trigger.id == 'answer' else states('{self._polled}'))"
        return {
            "triggers": [
                {"trigger": "event", "event_type": f"{self._id}_answer", "id": "answer"},
                {"trigger": "state", "entity_id": self._polled, "to": None},
                {"trigger": "homeassistant", "event": "start"},
                # A state that came and went between two polls never changes the polled sensor.
                {"trigger": "state", "entity_id": self._instant, "to": None, "for": {"seconds": 3 * _POLL_SECONDS}},
            ],
            "binary_sensor": [
                {
                    "name": f"{self._title} instant",
                    "unique_id": f"{self._unique_id}_instant",
                    "device_class": "occupancy",
                    "state": "{{ " + answer + " == 'on' }}",
                    "availability": "{{ " + answer + " in ('on', 'off') }}",
                }
            ],
        }

    def _send_changes(self) -> dict[str, Any]:
        state = "{'state': trigger.to_state.state, 'last_changed': trigger.to_state.last_changed.isoformat()}"
        occupied = "answer.content.occupied if answer is defined and answer.status == 200 else none"
        return {
            "id": f"{self._unique_id}_send",
            "alias": f"{self._title}: send changes",
            "mode": "queued",
            "max": 1000,
            "triggers": [{"trigger": "state", "entity_id": list(self._names), "to": None}],
            "conditions": ["{{ trigger.to_state is not none }}"],
            "actions": [
                {
                    "action": f"rest_command.{self._id}_readings",
                    "data": {"body": "{{ [[" + self._described(state, "trigger.entity_id") + "]] }}"},
                    "response_variable": "answer",
                },
                {"variables": {"state": "{{ {true: 'on', false: 'off'}.get(" + occupied + ", 'unavailable') }}"}},
                {"condition": "template", "value_template": "{{ states('" + self._instant + "') != state }}"},
                {"event": f"{self._id}_answer", "event_data": {"state": "{{ state }}"}},
            ],
        }

    def _fill_gaps(self) -> dict[str, Any]:
        since = "trigger.from_state.last_changed if trigger.from_state is defined else now()"
        days = f"(now() - ({since})).days + 2"
        return {
            "id": f"{self._unique_id}_fill",
            "alias": f"{self._title}: fill gaps",
            "mode": "restart",
            "triggers": [
                {"trigger": "state", "entity_id": self._polled, "from": "unavailable", "to": ["on", "off"]},
                {"trigger": "time", "at": "03:17:00"},  # for an outage that fell between two polls
            ],
            "actions": [
                {"delay": {"seconds": _COMMIT_SECONDS}},
                {"action": f"script.{self._id}_upload_history", "data": {"days": "{{ " + days + " }}", "train": False}},
            ],
        }

    def _heartbeat(self) -> dict[str, Any]:
        """Without it, the service could not tell a quiet room from a hub that has stopped."""
        return {
            "id": f"{self._unique_id}_heartbeat",
            "alias": f"{self._title}: heartbeat",
            "triggers": [
                {"trigger": "time_pattern", "minutes": f"/{HEARTBEAT_MINUTES}"},
                {"trigger": "homeassistant", "event": "start"},
            ],
            "actions": [{"action": f"rest_command.{self._id}_readings", "data": {"body": {HEARTBEAT: 1}}}],
        }

    def _upload_history(self) -> dict[str, Any]:
        """A piece is one entity's next 1,000 changes, which is within what a template may hold."""
        # The first row may only repeat the state that held at `since`.
        changes = "{{ rows[1:] if rows and as_timestamp(rows[0].start) < since + 0.0005 else rows }}"
        route = "{{ 'fit' if train | default(true) else 'readings' }}"
        body = "{{ [[" + self._described("changes[0]", "entity") + "] + changes[1:]] }}"
        piece = [
            {
                "action": "recorder.get_history",
                "data": {
                    "entity_id": "{{ entity }}",
                    "start_time": "{{ as_datetime(since) }}",
                    "allow_truncation": True,
                },
                "response_variable": "page",
            },
            {"variables": {"rows": "{{ page.history.get(entity, []) }}", "changes": changes}},
            {
                "if": "{{ changes | count > 0 }}",
                "then": [{"action": f"rest_command.{self._id}_{route}", "data": {"body": body}}],
            },
            {"variables": {"since": "{{ as_timestamp(rows[-1].end) - 0.001 if page.truncated else 0 }}"}},
        ]
        each_entity = [
            {"variables": {"entity": "{{ repeat.item }}"}},
            {"variables": {"since": "{{ now().timestamp() | int - 86400 * (days | default(10)) }}"}},
            {"repeat": {"sequence": piece, "until": "{{ not since }}"}},
        ]
        return {
            "alias": f"{self._title}: upload history",
            "mode": "queued",
            "fields": {
                "days": {"default": 10, "selector": {"number": {"min": 1, "max": 365}}},
                "train": {"default": True, "selector": {"boolean": None}},
            },
            "sequence": [{"repeat": {"for_each": list(self._names), "sequence": each_entity}}],
        }

    def _described(self, state: str, entity: str) -> str:
        """A template's expression for `state`, with the sensor's name here, its unit and its device class."""
        renamed = {id_: name for id_, name in self._names.items() if id_ != name}
        name = f"{_literal(renamed)}.get({entity}, {entity})" if renamed else entity
        attributes = ", ".join(
            f"{key}=state_attr({entity}, '{key}')" for key in ("unit_of_measurement", "device_class")
        )
        return f"dict({state}, entity_id={name}, attributes=dict({attributes}))"

    def _override(self, alias: str, *, occupied: bool) -> dict[str, Any]:
        return {
            "alias": f"{self._title}: {alias}",
            "sequence": [{"action": f"rest_command.{self._id}_override", "data": {"body": {"occupied": occupied}}}],
        }
