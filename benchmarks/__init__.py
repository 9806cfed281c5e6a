"""Each path of the product, timed beside its peer in the same run."""
