"""A simulated room that a test feeds live, on a clock that it moves."""

from functools import cache

from occupancy.readings import DAY, HOUR, MINUTE, SECOND, Series
from occupancy.spaces.control.loading import load_controls
from tests.support.rooms import END, as_csv, room
from tests.support.waiting import eventually

S = "/spaces/den"


@cache
def history():
    opened = [END - day * DAY - 15 * HOUR + after for day in range(6, -1, -1) for after in (0, 10 * SECOND)]
    return as_csv({"motion": room().readings["motion"], "door": Series.of(opened, [0, 1] * 7, device_class="door")})


class Den:
    def __init__(self, api, clock):
        self.api, self.clock = api, clock

    def send(self, hours=0, minutes=0, seconds=0, **readings):
        """After that long. With no readings it is a heartbeat. Returns the answer, once it is on record."""
        self.clock.now += hours * HOUR + minutes * MINUTE + seconds * SECOND
        answer = self.api.post("/readings?space=den", json=readings)
        assert answer.status_code == 200, answer.text
        return self.recorded(answer.json())

    def now(self):
        return self.recorded(self.api.predict("den", explain=True))

    def recorded(self, answer):
        eventually(lambda: [x["occupied"] for x in self.answers(limit=1)] == [answer["occupied"]], 20, 0.005)
        return answer

    def answers(self, **query):
        return self.api.get(f"{S}/answers", params=query).json()["answers"]

    def labels(self):
        return self.api.get(f"{S}/labels").json()["labels"]

    def visit(self):
        """Somebody moves for a few minutes and then is not seen."""
        for _ in range(3):
            assert self.send(seconds=40, motion="on")["occupied"]
            self.send(seconds=30, motion="off")

    def minutes_until_off(self, most=240):
        """None if it stays on."""
        return next((minute for minute in range(1, most) if not self.send(minutes=1)["occupied"]), None)


def controls(api, name="den"):
    with api.service.reading(name) as (connection, space):
        return load_controls(connection, space)
