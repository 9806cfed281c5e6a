"""Score the estimator and its peers on a folder of labelled spaces, and print the tables of docs/accuracy.md."""

import argparse
from pathlib import Path

from threadpoolctl import threadpool_limits

from benchmarks.accuracy.spaces import load_spaces
from benchmarks.accuracy.tables import TABLES

PAGE = Path(__file__).parents[2] / "docs" / "accuracy.md"

parser = argparse.ArgumentParser(prog="python -m benchmarks.accuracy", description=__doc__)
parser.add_argument("folder", type=Path, help="holds spaces.json, and a CSV for each space")
parser.add_argument("--only", nargs="+", choices=TABLES, default=TABLES, help="make these tables only")
parser.add_argument("--write", action="store_true", help="also put them in docs/accuracy.md")
arguments = parser.parse_args()
if not (arguments.folder / "spaces.json").is_file():
    parser.error(f"{arguments.folder} has no spaces.json. docs/accuracy.md describes the folder.")
spaces = load_spaces(arguments.folder)
for name in arguments.only:
    with threadpool_limits(1):
        table = TABLES[name](spaces)
    print(table, end="\n\n", flush=True)
    if arguments.write:
        before, marker, rest = PAGE.read_text().partition(f"<!-- {name} -->\n")
        PAGE.write_text(f"{before}{marker}{table}\n{rest[rest.index('<!-- /') :]}")
