"""The paper's experiments. Run each with `python -m examples.NAME`; docs/experiments.md has the results."""

import os

# Must precede numpy. On matrices this small, more threads are slower.
os.environ.setdefault("OMP_NUM_THREADS", "1")
