"""Simulated history in the dashboard, from a click to the drawn chart."""

import tempfile
from statistics import median

from benchmarks.harness import Row, run
from benchmarks.load import home_csv, post_csv
from tests.support.browser import launched, open_page, settle, sign_in
from tests.support.processes import KEY, Server
from tests.support.rooms import as_csv, room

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
    with tempfile.TemporaryDirectory() as data_dir, Server(data_dir) as server:
        post_csv(server, "/fit", "lone", as_csv(room("Office", days).readings), wait=True)
        post_csv(server, "/fit", "home", home_csv(days=14 if quick else 90), wait=True)
        return [
            Row("A week of the usual home, a lane a room", _click_to_drawn(server.url, "home", "Week", rounds)),
            Row(f"The timeline of a lone room over {days} days", _click_to_drawn(server.url, "lone", "All", rounds)),
        ]


def _click_to_drawn(url: str, space: str, span: str, rounds: int) -> float:
    with launched() as browser, open_page(browser, url) as page:
        sign_in(page, KEY, f"/#/spaces/{space}")
        settle(page)
        day, wanted = (page.get_by_role("button", name=name, exact=True).first for name in ("Day", span))
        seconds: list[float] = []
        for _ in range(rounds):
            day.evaluate(_TIME_A_CLICK)
            seconds.append(wanted.evaluate(_TIME_A_CLICK))
        return median(seconds)


if __name__ == "__main__":
    run(measure)
