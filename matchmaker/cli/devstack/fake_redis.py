"""fakeredis on a loopback port, for a machine with no Redis. Run as a script, with the port."""

import socket
import sys
from typing import Any

from fakeredis import TcpFakeServer


class _Server(TcpFakeServer):
    daemon_threads = True
    request_queue_size = socket.SOMAXCONN

    def get_request(self) -> Any:
        connection, address = super().get_request()
        # With Nagle's algorithm, each pipeline would wait for a delayed acknowledgement.
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        return connection, address


if __name__ == "__main__":
    _Server(("127.0.0.1", int(sys.argv[1]))).serve_forever()
