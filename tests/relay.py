"""A relay in front of a server on loopback, which can lose replies."""

import socket
import socketserver
import threading
from contextlib import suppress
from select import select


class Relay(socketserver.ThreadingTCPServer):
    """When `loses(request)` is true, the server gets the request and the caller a closed connection."""

    daemon_threads = True
    request_queue_size = 128

    def __init__(self, port):
        super().__init__(("127.0.0.1", 0), None)
        self.url = f"redis://127.0.0.1:{self.server_address[1]}"
        self.loses = lambda request: False
        self.lost = []
        self._port = port

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()
        return self

    def __exit__(self, *exception):
        self.shutdown()
        self.server_close()

    def finish_request(self, caller, address):
        with suppress(OSError), socket.create_connection(("127.0.0.1", self._port)) as server:
            for end in (caller, server):
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            doomed = None
            while True:
                source = select([caller, server], [], [])[0][0]
                data = source.recv(1 << 16)
                if not data:
                    return
                if source is caller:
                    doomed = doomed or (data if self.loses(data) else None)
                    server.sendall(data)
                elif doomed and not data.startswith(b"-"):
                    self.lost.append(doomed)
                    return
                else:
                    doomed = None
                    caller.sendall(data)
