"""A hub reports: its readings are stored, and it hears what follows from them."""

import asyncio
from functools import partial

from occupancy.formats import Body, ReadOptions
from occupancy.sensors.kinds import HEARTBEAT
from occupancy.spaces.inference.predictions import Question, Row, predict_from_memory, predict_one
from occupancy.spaces.ingest.recording import read_arrival, record
from occupancy.spaces.service import Service

_QUICK_JSON_BYTES = 1024  # parsed in less time than it takes to hand it to a thread


async def record_and_answer(service: Service, name: str, body: Body, options: ReadOptions, parent: str | None) -> Row:
    """The present answer, with the report in `upload`. Only work that may wait for the database leaves the loop."""
    read = partial(read_arrival, service, name, body, options, parent)
    is_held = service.live.holds(name) and (parent is None or service.live.holds(parent))
    is_quick = is_held and isinstance(body, bytes) and len(body) <= _QUICK_JSON_BYTES and body[:1] in (b"", b"{")
    arrival = read() if is_quick else await asyncio.to_thread(read)
    report = await asyncio.wrap_future(record(service, name, arrival))
    home, question = (
        service.live.cached_home(name) or await asyncio.to_thread(service.live.home, name),
        Question(at=arrival.ahead),
    )
    answer = predict_from_memory(home, name, question) or await asyncio.to_thread(predict_one, service, name, question)
    renames = home.spaces[name].space.renames
    sent = dict.fromkeys(renames.get(sensor, sensor) for sensor in arrival.upload.readings if sensor != HEARTBEAT)
    ignored = home.served.ignored(name, sent)
    return answer | {"ignored": ignored, "upload": report.model_dump(mode="json")}
