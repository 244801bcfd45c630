"""The programs that the kit is measured beside, each set up as well as it can be."""
import contextlib
import os
import socket
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from launcher import Unmeasured

Environment = dict[str, str]
NGINX_PORTS = {"plain": 8080, "tls": 8443}


@contextlib.contextmanager
def running(*command: str | Path, **more: Any) -> Iterator["subprocess.Popen[str]"]:
    with subprocess.Popen(command, text=True, **more) as process:
        try:
            yield process
        finally:
            process.terminate()


def await_listening(server: "subprocess.Popen[str]", family: socket.AddressFamily, address: str | tuple[str, int]) -> None:
    deadline = time.monotonic() + 60
    while server.poll() is None and time.monotonic() < deadline:
        with socket.socket(family) as probe:
            if probe.connect_ex(address) == 0:
                return
        time.sleep(0.01)
    raise Unmeasured(f"{server.args!r} did not start")


@contextlib.contextmanager
def xvfb() -> Iterator[Environment]:
    """With the launcher's own arguments, on an abstract socket of this network namespace."""
    arguments = "-displayfd 1 -screen 0 1280x720x24 -r -s 0 -noreset -nolisten tcp -nolisten unix".split()
    with running("Xvfb", *arguments, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        assert server.stdout
        if not (number := server.stdout.readline().strip()):
            raise Unmeasured("Xvfb did not start")
        yield {"DISPLAY": f":{number}"}


@contextlib.contextmanager
def null_sink() -> Iterator[Environment]:
    """PulseAudio, whose default source hears what is played. Nothing is resampled or rewound."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "alsa.conf").write_text("pcm.default { type pulse }\nctl.default { type pulse }\n")
        environment = {"HOME": folder, "XDG_RUNTIME_DIR": folder, "PULSE_SERVER": f"unix:{folder}/socket",
                       "ALSA_CONFIG_PATH": f"{folder}/alsa.conf"}
        with running("pulseaudio", "-n", "--exit-idle-time=-1", "--use-pid-file=no",
                     "-L", "module-null-sink rate=16000 channels=1 format=s16le norewinds=1",
                     "-L", f"module-native-protocol-unix auth-anonymous=1 socket={folder}/socket",
                     env=os.environ | environment | {"DBUS_SESSION_BUS_ADDRESS": "disabled:",
                                                     "DBUS_SYSTEM_BUS_ADDRESS": "disabled:"},
                     stderr=subprocess.DEVNULL) as server:
            await_listening(server, socket.AF_UNIX, f"{folder}/socket")
            yield environment


@contextlib.contextmanager
def nginx() -> Iterator[None]:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "nginx.conf").write_text(Path(__file__).with_name("nginx.conf").read_text())
        subprocess.run("openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=peer "
                       "-keyout key.pem -out certificate.pem".split(), cwd=folder, capture_output=True, check=True)
        with running("nginx", "-p", folder, "-c", "nginx.conf", "-e", "stderr") as server:
            await_listening(server, socket.AF_INET, ("127.0.0.1", NGINX_PORTS["plain"]))
            yield
