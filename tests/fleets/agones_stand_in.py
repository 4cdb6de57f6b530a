"""The three Kubernetes API calls that delivery makes, after the references of Agones and Kubernetes.

It is stricter than the real thing: an unknown field is refused, where a cluster might ignore it. Like the
real allocator it works in batches, offers a server once in each, and finishes a request that timed out.
"""

import json
import re
import threading
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

_PATH = re.compile(r"/apis/([a-z.]+)/v1/namespaces/([a-z0-9-]+)/([a-z]+)(?:/(.+))?")
_LABEL_VALUE = re.compile(r"(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])?")
_ANNOTATION_BYTES = 256 * 1024
_LONGEST_BATCH_SECONDS = 30


class Refusal(Exception):
    """Its arguments are the HTTP status and the message."""


def _require(condition, message):
    if not condition:
        raise Refusal(422, message)


class Agones:
    def __init__(self):
        self.servers, self.requests = {}, []
        self.token = None
        # Answers to give in place of the next ones, as (status, body, headers).
        self.next_answers = []
        # The allocator's cache is eventually consistent. While this is set, it misses allocated servers.
        self.cache_lags = False
        self.lock = threading.Lock()
        # The next batch starts only when it has this many requests. The real one starts every 500 ms.
        self.batch_of = 1
        self._pending = []

    def add(self, name, labels, namespace="default", port_policy="Dynamic"):
        metadata = {"name": name, "namespace": namespace, "uid": f"uid-{name}", "resourceVersion": "1"}
        ports = [{"name": "game", "port": 7000 + len(self.servers)}, {"name": "voice", "port": 9000}]
        addresses = [{"type": "ExternalIP", "address": "192.0.2.1"}, {"type": "PodIP", "address": "10.1.0.7"}]
        self.servers[name] = {
            "spec": {"ports": [{"name": port["name"], "portPolicy": port_policy} for port in ports]},
            "metadata": metadata | {"labels": dict(labels), "annotations": {}},
            "status": {"state": "Ready", "address": "192.0.2.1", "addresses": addresses, "ports": ports},
        }

    def allocated(self):
        return sorted(name for name, one in self.servers.items() if one["status"]["state"] == "Allocated")

    def answer(self, method, url, headers, body):
        self.requests.append(method)
        if headers["authorization"] != (self.token and f"Bearer {self.token}"):
            raise Refusal(401, "Unauthorized")
        group, namespace, resource, name = _PATH.fullmatch(url.path).groups()
        here = [one for one in self.servers.values() if one["metadata"]["namespace"] == namespace]
        if (method, group, resource) == ("POST", "allocation.agones.dev", "gameserverallocations"):
            _require(headers["content-type"] == "application/json", "unknown media type")
            return 201, self._allocate(here, body)
        if (method, group, resource) == ("GET", "agones.dev", "gameservers"):
            key, value = parse_qs(url.query)["labelSelector"][0].split("=")
            return 200, {"items": [one for one in here if one["metadata"]["labels"].get(key) == value]}
        if (method, group, resource) == ("DELETE", "agones.dev", "gameservers") and name in self.servers:
            if not body["preconditions"].items() <= self.servers[name]["metadata"].items():
                raise Refusal(409, "Precondition failed")
            return 200, self.servers.pop(name)
        raise Refusal(404, "the server could not find the requested resource")

    def _allocate(self, servers, body):
        spec = body["spec"]
        _require(body["apiVersion"] == "allocation.agones.dev/v1", "apiVersion")
        _require(body["kind"] == "GameServerAllocation", "kind")
        _require(spec.keys() <= {"selectors", "scheduling", "metadata"}, "spec")
        _require(spec["scheduling"] in ("Packed", "Distributed"), "scheduling")
        _require(spec["metadata"].keys() <= {"labels", "annotations"}, "metadata")
        for selector in spec["selectors"]:
            _require(selector.keys() <= {"matchLabels", "gameServerState"}, "selector")
            _require(selector["gameServerState"] in ("Ready", "Allocated"), "gameServerState")
            for value in [*selector["matchLabels"].values(), *spec["metadata"]["labels"].values()]:
                _require(len(value) <= 63 and _LABEL_VALUE.fullmatch(value), "invalid label value")
        answer = Future()
        self._pending.append((servers, body, answer))
        if len(self._pending) >= self.batch_of:
            self.run_batch()
        return answer

    def run_batch(self):
        batch, self._pending, self.batch_of = self._pending, [], 1
        taken = set()
        for servers, body, answer in batch:
            left = [one for one in servers if one["metadata"]["name"] not in taken]
            status = self._choose(left, body["spec"])
            taken.add(status["gameServerName"])
            answer.set_result(json.loads(json.dumps(body | {"status": status})))

    def _choose(self, servers, spec):
        for selector in spec["selectors"]:
            for server in servers:
                metadata, status = server["metadata"], server["status"]
                seen = status["state"] == "Ready" or not self.cache_lags
                labelled = selector["matchLabels"].items() <= metadata["labels"].items()
                if seen and labelled and status["state"] == selector["gameServerState"]:
                    return self._take(server, spec["metadata"])
        return {"state": "UnAllocated", "gameServerName": ""}

    @staticmethod
    def _take(server, patch):
        metadata = server["metadata"]
        annotations = metadata["annotations"] | patch["annotations"]
        size = sum(len((key + value).encode()) for key, value in annotations.items())
        _require(size <= _ANNOTATION_BYTES, "annotations: too long")
        metadata["labels"] |= patch["labels"]
        metadata |= {"annotations": annotations, "resourceVersion": str(int(metadata["resourceVersion"]) + 1)}
        server["status"]["state"] = "Allocated"
        return server["status"] | {
            "gameServerName": metadata["name"],
            "metadata": {"labels": metadata["labels"]},
        }


def _encoded(reply):
    """Agones's own failures, and the API server's 503, are plain text."""
    return (reply if isinstance(reply, str) else json.dumps(reply)).encode()


class _Handler(BaseHTTPRequestHandler):
    def _serve(self):
        agones, headers = self.server.agones, {}
        body = json.loads(self.rfile.read(int(self.headers["content-length"] or 0)) or "{}")
        with agones.lock:
            try:
                if agones.next_answers:
                    status, reply, headers = agones.next_answers.pop(0)
                else:
                    status, reply = agones.answer(self.command, urlsplit(self.path), self.headers, body)
            except Refusal as refusal:
                status, reply = refusal.args[0], {"kind": "Status", "message": refusal.args[1]}
            content = None if isinstance(reply, Future) else _encoded(reply)
        content = content or _encoded(reply.result(_LONGEST_BATCH_SECONDS))
        with suppress(ConnectionError):
            self.send_response(status)
            for name, value in {"content-length": len(content), **headers}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(content)

    do_GET = do_POST = do_DELETE = _serve

    def log_message(self, *args):
        pass


@contextmanager
def agones_stand_in(tls=None):
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        server.agones = agones = Agones()
        agones.port = server.server_port
        agones.url = f"http{'s' if tls else ''}://127.0.0.1:{agones.port}"
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield agones
        finally:
            server.shutdown()
