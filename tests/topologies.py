"""A Sentinel group and a Cluster on loopback, and certificates for them."""

import signal
import subprocess
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

import redis
from redis.crc import REDIS_CLUSTER_HASH_SLOTS, key_slot

from tests.servers import Server, free_port, server_program

SERVICE = "games"


def eventually(condition, what, seconds=30):
    """The condition's first true value. Other processes keep real time, so this has to poll."""
    give_up = time.monotonic() + seconds
    while not (value := condition()):
        if time.monotonic() > give_up:
            raise AssertionError(f"waited {seconds} s in vain for {what}")
        time.sleep(0.03)
    return value


@contextmanager
def frozen(process):
    process.send_signal(signal.SIGSTOP)
    try:
        yield
    finally:
        process.send_signal(signal.SIGCONT)


def certificate(directory):
    """A self-signed certificate for 127.0.0.1, and its key."""
    cert, key = str(Path(directory, "cert.pem")), str(Path(directory, "key.pem"))
    request = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN=test"
    names = ["-addext", "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", cert]
    subprocess.run([*request.split(), *names], check=True, capture_output=True)
    return cert, key


class Node(Server):
    """A server with a configuration file, which Sentinel needs. Given a certificate, it speaks only TLS."""

    def __init__(self, *lines, tls=None, sentinel=False):
        super().__init__(*(["--sentinel"] if sentinel else []))
        self.address = f"127.0.0.1:{self.port}"
        self.file = Path(self.directory, "redis.conf")
        lines = ["bind 127.0.0.1", f"dir {self.directory}", *lines]
        if not sentinel:
            lines += ['save ""', "repl-diskless-sync-delay 0"]
        if tls:
            lines += ["port 0", f"tls-port {self.port}", "tls-replication yes", "tls-cluster yes"]
            lines += [f"tls-cert-file {tls[0]}", f"tls-ca-cert-file {tls[0]}", f"tls-key-file {tls[1]}"]
            lines += ["tls-auth-clients no"]
        else:
            lines += [f"port {self.port}"]
        self.file.write_text("\n".join(lines) + "\n")
        secure = {"ssl": True, "ssl_ca_certs": tls[0]} if tls else {}
        self.admin = redis.Redis(
            "127.0.0.1", self.port, retry=None, decode_responses=True, protocol=2, **secure
        )

    def start(self):
        self.process = subprocess.Popen(
            [server_program(), self.file, *self.options], stdout=subprocess.DEVNULL
        )
        try:
            eventually(self._answers, f"a server on port {self.port}")
        except BaseException:
            self.kill()
            raise
        return self

    def _answers(self):
        assert self.process.poll() is None, f"the server refused {self.file.read_text()}"
        try:
            return self.admin.ping()
        except redis.ConnectionError:
            return False

    def await_replicas(self, count):
        """Empties the server. A new replica gets no writes until its first acknowledgement."""

        def confirmed():
            return self.admin.pipeline(transaction=False).flushall().wait(count, 50).execute()[1] == count

        eventually(confirmed, "the replicas")

    def __exit__(self, *exception):
        self.admin.close()
        super().__exit__(*exception)


class Started(ExitStack):
    """Runs `_start` when entered, and ends what that had started if it fails."""

    def __enter__(self):
        try:
            self._start()
        except BaseException:
            self.close()
            raise
        return self


class _Group(Started):
    def __init__(self, *lines, tls=None):
        super().__init__()
        self._lines, self._tls = lines, tls
        self.scheme = "rediss" if tls else "redis"

    def _node(self, *lines):
        return self.enter_context(Node(*self._lines, *lines, tls=self._tls))


class SentinelGroup(_Group):
    """A primary, two replicas and one Sentinel: enough to fail over, and to wait for a replica afterwards."""

    def _start(self):
        first = self._node()
        self.nodes = [first, *[self._node(f"replicaof 127.0.0.1 {first.port}") for _ in range(2)]]
        first.await_replicas(2)
        watch = [
            f"sentinel monitor {SERVICE} 127.0.0.1 {first.port} 1",
            f"sentinel down-after-milliseconds {SERVICE} 1500",
            f"sentinel failover-timeout {SERVICE} 5000",
        ]
        self.sentinel = self.enter_context(Node(*watch, tls=self._tls, sentinel=True))
        eventually(self._replicas_known, "Sentinel to find the replicas")
        self.url = f"{self.scheme}+sentinel://{self.sentinel.address}/{SERVICE}"

    def _replicas_known(self):
        return [one["master-link-status"] for one in self.sentinel.admin.sentinel_slaves(SERVICE)] == [
            "ok"
        ] * 2

    @property
    def primary(self):
        _, port = self.sentinel.admin.execute_command("SENTINEL", "GET-MASTER-ADDR-BY-NAME", SERVICE)
        return next(node for node in self.nodes if node.port == int(port))

    @contextmanager
    def replication_cut(self):
        """The replicas stay up, but get nothing from the primary."""
        primary = self.primary
        replicas = [node for node in self.nodes if node is not primary]
        for node in replicas:
            node.admin.config_set("masterauth", "wrong")
        primary.admin.client_kill_filter(_type="replica")
        try:
            yield
        finally:
            for node in replicas:
                node.admin.config_set("masterauth", "")


class ClusterGroup(_Group):
    """Three primaries."""

    def _start(self):
        self._buses = buses = [free_port() for _ in range(3)]
        self.nodes = [self._node("cluster-enabled yes", f"cluster-port {bus}") for bus in buses]
        bounds = [REDIS_CLUSTER_HASH_SLOTS * n // 3 for n in range(4)]
        for n, node in enumerate(self.nodes):
            node.admin.execute_command("CLUSTER", "SET-CONFIG-EPOCH", n + 1)
            node.admin.execute_command("CLUSTER", "ADDSLOTSRANGE", bounds[n], bounds[n + 1] - 1)
        for n, node in enumerate(self.nodes):
            for other, bus in list(zip(self.nodes, buses))[:n]:
                node.admin.execute_command("CLUSTER", "MEET", "127.0.0.1", other.port, bus)
        for node in self.nodes:
            eventually(
                lambda n=node: "cluster_state:ok" in n.admin.execute_command("CLUSTER", "INFO"), "slots"
            )
        self.url = f"{self.scheme}+cluster://{','.join(node.address for node in self.nodes)}"

    def add_replica(self, primary):
        node = self._node("cluster-enabled yes", f"cluster-port {free_port()}")
        primary_id = primary.admin.execute_command("CLUSTER", "MYID")
        bus = self._buses[self.nodes.index(primary)]
        node.admin.execute_command("CLUSTER", "MEET", "127.0.0.1", primary.port, bus)
        eventually(lambda: primary_id in node.admin.execute_command("CLUSTER", "NODES"), "the handshake")
        node.admin.execute_command("CLUSTER", "REPLICATE", primary_id)
        primary.await_replicas(1)
        return node

    def owner(self, realm):
        for node in self.nodes:
            try:
                node.admin.exists(f"{{{realm}}}")
            except redis.ResponseError:
                continue
            return node
        raise AssertionError(f"no node has realm {realm}")

    @contextmanager
    def migrating(self, realm):
        """Move the realm to the next node. The body runs while half of its keys have moved."""
        slot, source = key_slot(realm.encode()), self.owner(realm)
        target = self.nodes[(self.nodes.index(source) + 1) % len(self.nodes)]
        source_id, target_id = (node.admin.execute_command("CLUSTER", "MYID") for node in (source, target))

        def move(step):
            keys = source.admin.execute_command("CLUSTER", "GETKEYSINSLOT", slot, 1_000)[::step]
            return keys and source.admin.migrate("127.0.0.1", target.port, keys, 0, 5_000)

        target.admin.execute_command("CLUSTER", "SETSLOT", slot, "IMPORTING", source_id)
        source.admin.execute_command("CLUSTER", "SETSLOT", slot, "MIGRATING", target_id)
        try:
            move(2)
            yield
        finally:
            while move(1):
                pass
            for node in dict.fromkeys([target, source, *self.nodes]):
                node.admin.execute_command("CLUSTER", "SETSLOT", slot, "NODE", target_id)
