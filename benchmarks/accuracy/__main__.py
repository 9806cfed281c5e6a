"""Score the model and its peers on a folder of labelled rooms or homes, and print the tables of the manual."""

import argparse
from pathlib import Path

from threadpoolctl import threadpool_limits

from benchmarks.accuracy.homes import load_homes
from benchmarks.accuracy.spaces import load_spaces
from benchmarks.accuracy.tables import HOME_TABLES, ROOM_TABLES

DOCS = Path(__file__).parents[2] / "docs"

parser = argparse.ArgumentParser(prog="python -m benchmarks.accuracy", description=__doc__)
parser.add_argument("folder", type=Path, help="holds spaces.json or homes.json, and the files that it describes")
parser.add_argument("--only", nargs="+", choices=ROOM_TABLES | HOME_TABLES, help="make these tables only")
parser.add_argument("--write", action="store_true", help="also put them in the manual")
arguments = parser.parse_args()
if (arguments.folder / "homes.json").is_file():
    tables, page, data = HOME_TABLES, DOCS / "accuracy.md", load_homes(arguments.folder)
elif (arguments.folder / "spaces.json").is_file():
    tables, page, data = ROOM_TABLES, DOCS / "accuracy-rooms.md", load_spaces(arguments.folder)
else:
    parser.error(f"{arguments.folder} has neither homes.json nor spaces.json. docs/accuracy.md describes the folder.")
for name in (name for name in tables if name in (arguments.only or tables)):
    with threadpool_limits(1):
        table = tables[name](data)
    print(table, end="\n\n", flush=True)
    if arguments.write:
        before, marker, rest = page.read_text().partition(f"<!-- {name} -->\n")
        page.write_text(f"{before}{marker}{table}\n{rest[rest.index('<!-- /') :]}")
