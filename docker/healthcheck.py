"""Exit with 0 if the API in this container is ready. What this prints shows in `docker inspect`."""

import sys
from http.client import HTTPConnection

connection = HTTPConnection("127.0.0.1", int(sys.argv[1]) if len(sys.argv) > 1 else 8000, timeout=8)
connection.request("GET", "/ready")
response = connection.getresponse()
print(response.read().decode())
sys.exit(response.status != 200)
