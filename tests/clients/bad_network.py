"""A proxy on loopback that spoils what a player's client is sent."""

import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx


class BadNetwork(ThreadingHTTPServer):
    """Each call's first reply stops in the middle of its body, and each stream in its third frame.

    With `stalls`, the next spoilt reply also keeps its connection open.
    """

    def __init__(self, upstream):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_address[1]}"
        self.upstream = httpx.Client(base_url=upstream, timeout=60, trust_env=False)
        self.stalls = False
        self.spoilt = []
        self.owed = set()
        self.closing = threading.Event()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()
        return self

    def __exit__(self, *exception):
        self.closing.set()
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_GET(self):
        self.close_connection = True
        body = self.rfile.read(int(self.headers.get("content-length", 0)))
        headers = {
            name: self.headers[name] for name in ("authorization", "content-type") if name in self.headers
        }
        call = self.server.upstream.stream(self.command, self.path, content=body, headers=headers)
        with suppress(httpx.TransportError, OSError), call as reply:
            self.send_response(reply.status_code)
            self.send_header("content-type", reply.headers["content-type"])
            self.send_header("connection", "close")
            if "event-stream" in reply.headers["content-type"]:
                self._pass_stream(reply)
            else:
                self._pass_reply(reply.read(), (self.path, body), reply.is_success)

    do_POST = do_GET

    def _pass_reply(self, content, call, succeeded):
        network = self.server
        self.send_header("content-length", len(content))
        self.end_headers()
        if call in network.owed or not succeeded:
            if succeeded:
                network.owed.remove(call)
            self.wfile.write(content)
            return
        network.owed.add(call)
        network.spoilt.append(self.path)
        self.wfile.write(content[: len(content) // 2])
        if network.stalls:
            network.stalls = False
            network.closing.wait()

    def _pass_stream(self, reply):
        self.end_headers()
        frames = 0
        for line in reply.iter_lines():
            frames += line.startswith("data:")
            if frames == 3:
                self.server.spoilt.append(self.path)
                self.wfile.write(line[: len(line) // 2].encode())
                return
            self.wfile.write(f"{line}\n".encode())

    def log_message(self, *arguments):
        pass
