"""A real Mosquitto on loopback. It wants a password, and keeps nothing over a restart."""

import getpass
import os
import shutil
import socket
import subprocess
from contextlib import contextmanager, suppress
from pathlib import Path

from paho.mqtt import client, publish

from tests.support.certificates import make_certificate
from tests.support.waiting import eventually, free_port


def mosquitto_path():
    return shutil.which("mosquitto", path=f"{os.environ['PATH']}:/usr/sbin")


class Mosquitto:
    def __init__(self, folder, *, tls=False):
        self.folder, self.port = Path(folder), free_port()
        self.url = f"mqtt://127.0.0.1:{self.port}"
        self.credentials = {"username": "home", "password": "a-broker-password-for-the-tests"}
        self.folder.mkdir(parents=True)
        passwords = self.folder / "passwords"
        subprocess.run(["mosquitto_passwd", "-c", "-b", passwords, *self.credentials.values()], check=True)
        settings = [f"password_file {passwords}", f"user {getpass.getuser()}", f"listener {self.port} 127.0.0.1"]
        if tls:
            self.certificate, port = make_certificate(self.folder), free_port()
            self.tls_url = f"mqtts://127.0.0.1:{port}"
            settings += [f"listener {port} 127.0.0.1", f"certfile {self.certificate}", f"keyfile {self.folder}/key.pem"]
        (self.folder / "conf").write_text("\n".join(settings) + "\n")

    def start(self):
        with (self.folder / "log").open("ab") as log:
            self.process = subprocess.Popen([mosquitto_path(), "-c", self.folder / "conf"], stdout=log, stderr=log)
        eventually(self._listens)
        return self

    def stop(self):
        self.process.kill()
        self.process.wait()

    def publish(self, topic, payload, retain=False):
        publish.single(topic, payload, 1, retain, "127.0.0.1", self.port, auth=dict(self.credentials))

    @contextmanager
    def listening(self, topic):
        """Gives a list that fills with (topic, payload), retained messages first."""
        heard, listener = [], client.Client(client.CallbackAPIVersion.VERSION2)
        listener.username_pw_set(**self.credentials)
        listener.on_message = lambda _, __, message: heard.append((message.topic, message.payload.decode()))
        listener.connect("127.0.0.1", self.port)
        listener.subscribe(topic)
        listener.loop_start()
        try:
            yield heard
        finally:
            listener.disconnect()
            listener.loop_stop()

    @property
    def log(self):
        return (self.folder / "log").read_text()

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.stop()

    def _listens(self):
        assert self.process.poll() is None, self.log
        with suppress(OSError), socket.create_connection(("127.0.0.1", self.port)):
            return True
        return False
