"""From uploaded readings to what a model learns from. The service and the Python library both take these steps."""
