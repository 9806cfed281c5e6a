"""A year of simulated history in the dashboard: the service's reduction, and from a click to the drawn chart."""

import tempfile
from statistics import median

from benchmarks.harness import Row, interleaved, run
from occupancy.readings import DAY, iso_time
from tests.support.browser import browser_path, launched, open_page, settle, sign_in
from tests.support.processes import KEY, Server
from tests.support.rooms import END, as_csv, room

# Ends at the frame after the one in which the new lanes were painted.
_TIME_A_CLICK = """async (button) => {
    const [plot, started] = [document.querySelector(".plot"), performance.now()];
    button.click();
    do await new Promise(requestAnimationFrame);
    while (plot.ariaBusy === "true");
    await new Promise(requestAnimationFrame);
    return (performance.now() - started) / 1000;
}"""


def measure(quick: bool) -> list[Row]:
    days, rounds = (45, 1) if quick else (365, 5)
    readings = room("Office", days).readings
    history = f"{days} days, {sum(map(len, readings.values())):,} readings"
    with tempfile.TemporaryDirectory() as data_dir, Server(data_dir) as server:
        server.http.post("/fit?space=office&wait=true", content=as_csv(readings)).raise_for_status()
        period: dict[str, str | int] = {"start": iso_time(END - days * DAY), "end": iso_time(END), "steps": 1000}
        [reduced] = interleaved(
            lambda: server.http.get("/spaces/office/timeline", params=period).raise_for_status(), rounds=rounds
        )
        rows = [Row(f"Timeline of {history}: the request", reduced, goal=1)]
        if browser_path():
            rows.append(Row(f"Timeline of {history}: click to drawn", _click_to_drawn(server.url, rounds), goal=1))
    return rows


def _click_to_drawn(url: str, rounds: int) -> float:
    with launched() as browser, open_page(browser, url) as page:
        sign_in(page, KEY, "/#/spaces/office")
        settle(page)
        day, everything = (page.get_by_role("button", name=name, exact=True) for name in ("Day", "All"))
        seconds: list[float] = []
        for _ in range(rounds):
            day.evaluate(_TIME_A_CLICK)
            seconds.append(everything.evaluate(_TIME_A_CLICK))
        return median(seconds)


if __name__ == "__main__":
    run(measure)
