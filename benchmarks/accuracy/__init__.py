"""Accuracy on labelled spaces, beside peers. Run `python -m benchmarks.accuracy FOLDER`."""
