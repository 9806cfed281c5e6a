"""Links to home automation hubs. The service runs without any of them."""
