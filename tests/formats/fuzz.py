"""Coverage-guided fuzzing of the readers. What it finds belongs in `test_any_bytes.FOUND`.

pip install atheris
python -m tests.formats.fuzz -max_total_time=60
"""

import logging
import sys
import warnings
from pathlib import Path
from tempfile import TemporaryDirectory

import atheris

with atheris.instrument_imports(include=["occupancy"]):
    from occupancy.formats import arrow_columns  # noqa: F401 - or it would be imported later, unwatched

from tests.formats.test_any_bytes import OPTIONS, SAMPLES, check_any


def read_one(data):
    """The first byte chooses the options."""
    if data:
        check_any(data[1:], OPTIONS[data[0] % len(OPTIONS)])


if __name__ == "__main__":
    warnings.simplefilter("error")
    logging.disable()
    with TemporaryDirectory() as corpus:
        for number, sample in enumerate(SAMPLES):
            Path(corpus, str(number)).write_bytes(bytes([number]) + sample)
        atheris.Setup([sys.argv[0], corpus, "-max_len=600", "-timeout=20", *sys.argv[1:]], read_one)
        atheris.Fuzz()
