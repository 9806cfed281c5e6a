network:
  8000/tcp: The API and the dashboard, for other machines. They need a key here. Home Assistant does not need this port.
