"""The service as a Home Assistant app, run by the Supervisor."""
