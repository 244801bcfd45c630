"""Runs the example against a server that prints a hash of each upload."""
import hashlib
import signal
import subprocess
import sys
from http.server import BaseHTTPRequestHandler, HTTPServer


class Tap(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers["Content-Length"]))
        # Every part, but not the boundary between them, which libcurl draws at random.
        print("upload", hashlib.sha256(body.replace(str(self.headers.get_boundary()).encode(), b"")).hexdigest(), flush=True)
        self.send_response(200)
        self.end_headers()
        self.wfile.write(b"heard")

    def log_message(self, *_: object, **__: object) -> None:
        pass


signal.signal(signal.SIGTERM, lambda *_: sys.exit())
with HTTPServer(("127.0.0.1", 0), Tap) as server:
    with subprocess.Popen(["dictate", "--url", f"http://127.0.0.1:{server.server_port}/"]) as app:
        try:
            print("started", flush=True)
            server.serve_forever()
        finally:
            app.terminate()
