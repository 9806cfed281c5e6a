"""Draw the manual's diagrams: `python docs/pictures/draw.py`."""

from pathlib import Path
from xml.sax.saxutils import escape

import numpy as np

from occupancy.model import TOP, TrainingData, TrainingOptions, predict, train
from occupancy.readings import DAY, HOUR, MINUTE
from occupancy.simulation import HOMES, simulate

INK, PALE, TRUTH, TIMEOUT, OURS = "#1f2933", "#eef2f6", "#52606d", "#d9822b", "#1f7a5c"
FONT = 'font-family="sans-serif" font-size="13"'


def text(x: float, y: float, words: str, anchor: str = "middle") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}" fill="{INK}">{escape(words)}</text>'


def box(x: float, y: float, width: float, height: float, fill: str = PALE) -> str:
    return f'<rect x="{x:.1f}" y="{y:.0f}" width="{width:.1f}" height="{height:.0f}" rx="2" fill="{fill}"/>'


def save(name: str, width: int, height: int, shapes: list[str]) -> None:
    head = f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" {FONT}>'
    Path(__file__).with_name(name).write_text("\n".join([head, box(0, 0, width, height, "white"), *shapes, "</svg>\n"]))


def method() -> None:
    stages = [
        (10, 15, 44, ["CO2, power, light", "in each room"]),
        (170, 15, 44, ["Features"]),
        (330, 15, 44, ["The room's", "mixture"]),
        (10, 85, 44, ["Motion, doors,", "mats, phones"]),
        (490, 15, 114, ["One filter follows", "people through", "the home"]),
        (650, 15, 114, ["Occupied, settled,", "asleep, forecast"]),
    ]
    shapes = []
    for x, y, height, lines in stages:
        top = y + height / 2 + 12 - 8 * len(lines)
        shapes += [box(x, y, 134, height), *(text(x + 67, top + 16 * row, line) for row, line in enumerate(lines))]
    for start, end, y in ((144, 170, 37), (304, 330, 37), (464, 490, 37), (144, 490, 107), (624, 650, 72)):
        shapes.append(f'<path d="M{start} {y}H{end - 2}m-6 -4l6 4l-6 4" fill="none" stroke="{INK}"/>')
    save("method.svg", 794, 144, shapes)


def evening() -> None:
    """The last evening and night of a simulated fortnight, after learning from the days before it."""
    run = simulate(HOMES["single"], days=15)
    times = np.arange(run.end - DAY - 7 * HOUR, run.end - DAY + 5 * HOUR, MINUTE)
    earlier = {key: {n: s.take(s.times < times[0]) for n, s in own.items()} for key, own in run.readings.items()}
    parents = run.parents | {TOP: None}
    spaces = {key: TrainingData(earlier.get(key, {}), name=key, parent=parent) for key, parent in parents.items()}
    rooms = ["living_room", "bathroom", "bedroom"]
    said = predict(train(spaces, TrainingOptions(run.timezone)), run.readings, times, rooms)
    shapes = [text(10, 18, "Twelve hours in a simulated flat, from one afternoon into the night", "start")]
    for index, room in enumerate(rooms):
        pir = run.readings[room][f"binary_sensor.{room}_motion"]
        timeout = np.array([pir.between(at - 5 * MINUTE, at).values.any() for at in times.tolist()])
        lanes = (
            ("Someone is there", run.people_at(room, times) > 0, TRUTH),
            ("5-minute timeout", timeout, TIMEOUT),
            ("This service", said[room].occupied == 1, OURS),
        )
        shapes.append(text(10, 66 + 72 * index, room.replace("_", " ").capitalize(), "start"))
        for lane, (name, on, colour) in enumerate(lanes):
            y, spells = 34 + 72 * index + 19 * lane, np.flatnonzero(np.diff(on, prepend=False, append=False))
            shapes += [text(215, y + 12, name, "end"), box(224, y, 0.8 * len(times), 15)]
            shapes += [
                box(224 + 0.8 * start, y, 0.8 * (end - start), 15, colour) for start, end in spells.reshape(-1, 2)
            ]
    save("evening.svg", 810, 244, shapes)


if __name__ == "__main__":
    method()
    evening()
