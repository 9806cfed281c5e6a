"""A simulated home, for the demo, tests and benchmarks. None of its data is real."""
