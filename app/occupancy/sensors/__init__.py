"""What each sensor is, and whether to believe it."""
