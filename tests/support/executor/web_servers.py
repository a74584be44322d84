"""A `Site` is a web server on the loopback for a worker to call."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

# On this machine's loopback, but not a name for the sandbox's own: clients take it for an outside host.
OUTSIDE = "127.0.0.2"


class Site(ThreadingHTTPServer):
    """Answers a GET with its path and a POST with its body, and counts connections."""

    def __init__(self, host):
        super().__init__((host, 0), _Handler)
        self.port, self.connections, self.headers = self.server_address[1], 0, None
        self.address = f"{host}:{self.port}"

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *error):
        self.shutdown()
        self.server_close()

    def verify_request(self, request, client_address):
        self.connections += 1
        return True


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_GET(self):
        self._send(f"got {self.path}".encode())

    def do_POST(self):
        self._send(self.rfile.read(int(self.headers["Content-Length"])))

    def _send(self, body):
        self.server.headers = self.headers
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass
