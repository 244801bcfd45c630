"""The stub's reply to an upload, beside nginx's."""
import itertools
import statistics
import subprocess
import tempfile

import peers
from table import show_ratio

# The pause before each request in milliseconds, and the requests to each server.
PACES = {"back to back": (0, 1000), "0.4 s apart": (400, 40)}


def medians(ports: tuple[int, int], transport: str, connection: str, kilobytes: int, pace: str) -> list[float]:
    arguments = [*ports, transport, connection, kilobytes * 1000, *PACES[pace]]
    lines = subprocess.check_output(["upload-client", *map(str, arguments)], text=True).splitlines()
    return [statistics.median(float(line.split()[1]) for line in lines if line.startswith(server)) for server in "01"]


def stub() -> None:
    with tempfile.TemporaryDirectory() as folder, peers.nginx(), \
            subprocess.Popen(["stub-server", folder], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
        assert server.stdout
        port = int(server.stdout.readline())
        for pace, kilobytes, transport, connection in itertools.product(PACES, (32, 640), ("plain", "tls"), ("new", "kept")):
            ours, theirs = medians((port, peers.NGINX_PORTS[transport]), transport, connection, kilobytes, pace)
            case = f"{kilobytes} KB, {transport.replace('tls', 'TLS')}, {connection} connection, {pace}"
            show_ratio(f"Stub reply: {case}", ours, "nginx", theirs, "µs", 1.0)
    if server.returncode != 0:
        raise subprocess.CalledProcessError(server.returncode, "stub-server")
