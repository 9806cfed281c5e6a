"""Run the benchmarks, and rewrite their tables in docs/performance.md."""

import argparse
import importlib
import os
import re
from pathlib import Path

from benchmarks.harness import table

PAGE = Path(__file__).parents[1] / "docs" / "performance.md"

os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"  # for the peers as for us

known = re.findall(r"<!-- (\w+) -->", PAGE.read_text())
parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
parser.add_argument("tables", nargs="*", help=f"any of {', '.join(known)}; the default is all")
for name in parser.parse_args().tables or known:
    results = table(importlib.import_module(f"benchmarks.{name}").measure(False))
    print(results, end="\n\n", flush=True)
    before, marker, rest = PAGE.read_text().partition(f"<!-- {name} -->\n")
    PAGE.write_text(f"{before}{marker}{results}\n{rest[rest.index('<!-- /') :]}")
