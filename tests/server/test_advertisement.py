"""The mDNS record. The real exchange runs in a network namespace of its own, so nothing leaves it."""

import json
import shutil
import subprocess
import sys
import tempfile

import pytest
from zeroconf import ServiceBrowser, Zeroconf

from occupancy.server.advertisement import SERVICE_TYPE, outward_addresses
from tests.support.processes import Server
from tests.support.waiting import eventually

ADDRESS = "192.0.2.1"
ISOLATED = ["unshare", "--map-root-user", "--net"]


@pytest.mark.parametrize(("host", "addresses"), [("127.0.0.1", []), ("::1", []), (ADDRESS, [ADDRESS])])
def test_only_an_address_beyond_loopback_is_advertised(host, addresses):
    assert outward_addresses(host) == addresses


def test_a_service_on_every_address_is_found_by_its_id():
    if not (shutil.which("ip") and shutil.which("unshare")) or subprocess.run([*ISOLATED, "true"]).returncode:
        pytest.skip("This machine cannot make a network namespace")
    script = f'ip link set lo up && ip address add {ADDRESS}/24 dev lo && exec "$0" -m tests.server.test_advertisement'
    result = subprocess.run([*ISOLATED, "sh", "-c", script, sys.executable], capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    found, served = json.loads(result.stdout)
    assert found == served


def look_for_a_service():
    with (
        tempfile.TemporaryDirectory() as folder,
        Server(folder, "--host", "0.0.0.0", "--no-worker") as server,
        Zeroconf(interfaces=[ADDRESS]) as network,
    ):
        names = []
        browser = ServiceBrowser(network, SERVICE_TYPE, handlers=[lambda name, **_: names.append(name)])
        record = network.get_service_info(SERVICE_TYPE, eventually(lambda: names)[0], timeout=60_000)
        browser.cancel()
        identity = server.http.get("/entities").json()["service_id"]
        found = [record.parsed_addresses(), record.port, record.decoded_properties]
        print(json.dumps([found, [[ADDRESS], server.port, {"id": identity}]]))


if __name__ == "__main__":
    look_for_a_service()
