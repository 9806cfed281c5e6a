"""A port of loopback that passes connections on to another, until it is cut."""

import socket
import socketserver
import threading
from contextlib import contextmanager, suppress
from select import select


class Relay(socketserver.ThreadingTCPServer):
    daemon_threads = True

    def __init__(self, target_port):
        super().__init__(("127.0.0.1", 0), None)
        self.port, self._target_port, self._is_cut = self.server_address[1], target_port, False

    def finish_request(self, near, _):
        with suppress(OSError), socket.create_connection(("127.0.0.1", self._target_port)) as far:
            while not self._is_cut:
                for source in select([near, far], [], [], 0.05)[0]:
                    if not (data := source.recv(2**16)):
                        return
                    (far if source is near else near).sendall(data)

    @contextmanager
    def cut(self):
        self._is_cut = True
        yield
        self._is_cut = False

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._is_cut = True
        self.shutdown()
        self.server_close()
