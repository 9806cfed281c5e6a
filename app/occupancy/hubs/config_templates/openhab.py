"""A thing, items and rules for openHAB, each for its own file."""

import json
import re

from occupancy.hubs.config_templates.subject import HEARTBEAT_MINUTES, KEY_PLACEHOLDER, Subject
from occupancy.sensors.kinds import HEARTBEAT
from occupancy.spaces.linking.names import slug


def render(subject: Subject) -> str:
    name = f"occupancy_{subject.slug}"
    headers = f'newHashMap("Authorization" -> "Bearer {KEY_PLACEHOLDER}")'
    thing, link, poll = _polling(subject, name, headers)
    rules = "".join(_send_rule(subject, sensor, name, headers) for sensor in subject.sensors)
    readings = _text(subject.url("readings"))
    return f"""\
// Needs the HTTP binding and the JSONPath transformation. Replace {KEY_PLACEHOLDER} wherever it stands.
{thing}
// ---- items/{name}.items
String {name}_answer{link}
Switch {name} "Occupancy {subject.slug}" <presence> {{ expire="1m" }}
Number {name}_probability "Occupancy {subject.slug} probability [%.2f]" {{ expire="1m" }}
Switch {name}_label "Somebody is in {subject.slug}" {{ autoupdate="false" }}

// ---- rules/{name}.rules
import java.util.concurrent.ConcurrentHashMap

// Each sensor's last change, until the service has taken it.
val unsent = new ConcurrentHashMap<String, String>()

{poll}rule "{name}: read the answer"
when
    Item {name}_answer received update
then
    val answer = {name}_answer.state.toString
    val occupied = transform("JSONPATH", "$.occupied", answer)
    if (occupied == "true" || occupied == "false") {{
        {name}.postUpdate(if (occupied == "true") ON else OFF)
        {name}_probability.postUpdate(transform("JSONPATH", "$.probability", answer))
    }} else {{
        {name}.postUpdate(UNDEF)
        {name}_probability.postUpdate(UNDEF)
    }}
end

rule "{name}: override the answer"
when
    Item {name}_label received command
then
    val body = '{{"occupied": ' + (receivedCommand == ON) + '}}'
    sendHttpPutRequest({_text(subject.override_url)}, "application/json", body, {headers}, 5000)
end

// The heartbeat tells a quiet room from a hub that has stopped. Changes that the service missed go with it.
rule "{name}: heartbeat"
when
    Time cron "0 0/{HEARTBEAT_MINUTES} * * * ?"
then
    for (sensor : unsent.keySet) {{
        val body = unsent.get(sensor)
        if (body !== null && sendHttpPostRequest({readings}, "application/json", body, {headers}, 5000) !== null) {{
            unsent.remove(sensor, body)
        }}
    }}
    sendHttpPostRequest({readings}, "application/json", '{{"{HEARTBEAT}": 1}}', {headers}, 5000)
end

// One rule for each sensor. Item names are case-sensitive: check the one after "Item" against yours.
{rules}"""


def _polling(subject: Subject, name: str, headers: str) -> tuple[str, str, str]:
    """The thing and its item's link, or else a rule.

    The binding escapes its URL itself, and its releases disagree on how to pass one that is escaped already.
    """
    if re.fullmatch(r"[\w .-]+", subject.space, re.ASCII) and "%" not in subject.service_url:
        thing = f"""
// ---- things/{name}.things
Thing http:url:{name} "Occupancy {subject.slug}" [
    baseURL="{subject.service_url}/predict?space={subject.space}",
    headers="Authorization=Bearer {KEY_PLACEHOLDER}",
    refresh=10
] {{
    Channels:
        Type string : answer [ mode="READONLY" ]
}}
"""
        return thing, f' {{ channel="http:url:{name}:answer" }}', ""
    rule = f"""\
rule "{name}: poll"
when
    Time cron "0/10 * * * * ?"
then
    val answer = sendHttpGetRequest({_text(subject.url("predict"))}, {headers}, 3000)
    if (answer !== null) {name}_answer.postUpdate(answer)
end

"""
    return "", "", rule


def _send_rule(subject: Subject, sensor: str, name: str, headers: str) -> str:
    items = dict.fromkeys("_" * item[0].isdigit() + item for item in map(slug, subject.names_of(sensor)))
    triggers = " or\n    ".join(f"Item {item} changed" for item in items)
    opening = _text('{"readings": [{"sensor": ' + json.dumps(sensor) + ', "value": "')
    return f"""
rule "{name}: send {slug(sensor, {slug(other) for other in subject.sensors if other < sensor})}"
when
    {triggers}
then
    val body = {opening} + newState.toString + '"}}]}}'
    unsent.put({_text(sensor)}, body)
    val answer = sendHttpPostRequest({_text(subject.url("readings"))}, "application/json", body, {headers}, 5000)
    if (answer !== null) {{
        unsent.remove({_text(sensor)}, body)
        {name}_answer.postUpdate(answer)
    }}
end
"""


def _text(value: str) -> str:
    """JSON's escapes are Java's too."""
    return json.dumps(value)
