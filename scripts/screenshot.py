"""Renews docs/screenshot.png from the demo's simulated home. Run it as `python -m scripts.screenshot`."""

import re
import tempfile
from pathlib import Path

from tests.support.browser import launched, open_page, settle
from tests.support.processes import Server
from tests.support.waiting import eventually

PICTURE = Path(__file__).parents[1] / "docs" / "screenshot.png"


def main() -> None:
    with tempfile.TemporaryDirectory() as data_dir, Server(data_dir, command="demo", api_key=None) as demo:
        link = eventually(lambda: re.search(r"http://\S+/#/link/\S+", demo.log), seconds=300)[0]
        with launched() as browser, open_page(browser, demo.url, device_scale_factor=1.25) as page:
            page.goto(link)
            for part in (".room:not(.unknown)", ".forecast", ".lane"):
                page.locator(part).first.wait_for()
            settle(page)
            page.screenshot(path=PICTURE, full_page=True, animations="disabled")
        demo.stop()  # so that it removes its scratch storage


if __name__ == "__main__":
    main()
