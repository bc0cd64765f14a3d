"""A loopback model server that takes a fixed time over each reply. It prints its URL."""

import json
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

SECONDS, CONFIDENCE = 0.2, 80
_MESSAGE = {"role": "assistant", "content": f"Answer: A\nConfidence: {CONFIDENCE}%"}
_REPLY = json.dumps({"model": "slow", "choices": [{"message": _MESSAGE, "finish_reason": "stop"}]})


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self) -> None:
        self.rfile.read(int(self.headers["Content-Length"]))
        time.sleep(SECONDS)
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(_REPLY)))
        self.end_headers()
        self.wfile.write(_REPLY.encode())

    def log_message(self, format: str, *args: object) -> None:
        pass


class _Server(ThreadingHTTPServer):
    request_queue_size = 128


if __name__ == "__main__":
    with _Server(("127.0.0.1", 0), _Handler) as server:
        print(f"http://127.0.0.1:{server.server_port}/v1", flush=True)
        server.serve_forever()
