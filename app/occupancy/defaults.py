"""Defaults that the service, the command line and the Python library share."""

SERVICE_URL = "http://127.0.0.1:8000"
TRAINING_DAYS = 90
