"""Allocates a server for each match, and finds it again by a label."""

import hashlib
import os
import time
from contextlib import suppress
from typing import Any

from matchmaker.config.toml_files import load_toml
from matchmaker.errors import Invalid
from matchmaker.fleets.agones.kubernetes import AgonesError, Cluster, own_cluster
from matchmaker.fleets.agones.settings import AgonesSettings
from matchmaker.models.matches import Match
from matchmaker.models.servers import FleetBusy, GameServer

MATCH_LABEL = "matchmaker/match"
# Kubernetes allows 256 KiB for all of an object's annotations, and a backfill's come on top of its parent's.
_MOST_MATCH_BYTES = 100_000
_SET_LABEL = "agones.dev/gameserverset"
_MOST_SETS_KEPT = 1_000
_NEXT_BATCH_SECONDS = 0.1

_Server = dict[str, Any]


class AgonesGameServer(GameServer):
    def __init__(self, path: str | os.PathLike[str]) -> None:
        settings = load_toml(AgonesSettings, path, 'add the fleet\'s [labels], such as "agones.dev/fleet"')
        self._regions = {name: Cluster(settings.site(name)) for name in settings.regions}
        # A file may name a cluster for each region, and none for the rest.
        has_top = settings.api or own_cluster() or not settings.regions
        self._top = Cluster(settings) if has_top else None
        # Whether players connect to the pod, by GameServerSet. All the servers of one have the same ports.
        self._on_pod: dict[tuple[Cluster, str], bool] = {}

    def start_match(self, match: Match) -> dict[str, Any]:
        if match.backfill_of:
            return self._backfill(match)
        # Agones chooses from a cache, which may not yet show what an earlier attempt did.
        repeated = any(entry.type == "attempt_failed" for entry in match.timeline)
        if repeated and (servers := self._servers_of(match)):
            return self._keep(match, servers[0], servers)
        status = self._allocate(match)
        if status["state"] == "UnAllocated":
            labels = ", ".join(map("=".join, self._cluster(match).site.labels_for(match).items()))
            raise FleetBusy(f"Agones has no ready server{f' with {labels}' if labels else ''}")
        if status["state"] != "Allocated":
            raise AgonesError(f"Agones answered {status['state']}")
        name = status["gameServerName"]
        # A request that timed out may have been carried out since. Its answer may yet come, so it stands.
        servers = self._servers_of(match) if repeated else []
        if earlier := [server for server in servers if _name(server) != name]:
            return self._keep(match, earlier[0], servers)
        return _assignment(name, status, self._is_on_pod(match, status))

    def abort_match(self, match: Match) -> None:
        # A backfill's server goes on with its parent.
        for server in [] if match.backfill_of else self._servers_of(match):
            self._delete(match, server)

    def _backfill(self, match: Match) -> dict[str, Any]:
        """Tells the server that the parent's assignment names. An allocation can select only by label."""
        give_up = time.monotonic() + self._cluster(match).site.timeout
        wanted = (match.assignment or {}).get("server")
        while (left := give_up - time.monotonic()) > 0:
            servers = self._servers_of(match)
            own = next((server for server in servers if wanted in (None, _name(server))), None)
            if own is None:
                raise AgonesError(f"no allocated server has match {match.backfill_of}")
            assignment = self._keep(match, own, servers if wanted else [])
            if self._allocate(match, timeout=left).get("gameServerName") == _name(own):
                return assignment
            # Agones offers a server once in each batch, and another backfill has had it in this one.
            time.sleep(_NEXT_BATCH_SECONDS)
        raise AgonesError(f"Agones did not offer the server of match {match.backfill_of} in time")

    def _allocate(self, match: Match, **details: Any) -> dict[str, Any]:
        cluster = self._cluster(match)
        request = {
            "apiVersion": "allocation.agones.dev/v1",
            "kind": "GameServerAllocation",
            "spec": _allocation(cluster, match),
        }
        reply = cluster.request(
            "POST", "allocation.agones.dev", "gameserverallocations", json=request, **details
        )
        return dict(reply["status"])

    def _keep(self, match: Match, kept: _Server, servers: list[_Server]) -> dict[str, Any]:
        """The assignment to one of the match's servers. The others are spares, and are released."""
        for spare in [server for server in servers if server is not kept]:
            # The players' game comes first. The next backfill, or an abort, tries again.
            with suppress(AgonesError, FleetBusy):
                self._delete(match, spare)
        return _assignment(_name(kept), kept["status"], _listens_on_pod(kept))

    def _delete(self, match: Match, server: _Server) -> None:
        # Refused if the server has changed since, as when it has gone on to another match.
        unchanged = {"preconditions": {key: server["metadata"][key] for key in ("uid", "resourceVersion")}}
        self._cluster(match).request("DELETE", "agones.dev", f"gameservers/{_name(server)}", json=unchanged)

    def _is_on_pod(self, match: Match, status: dict[str, Any]) -> bool:
        """An allocation's answer lacks the port's policy, so the first server of each set is read."""
        if _pod_address(status) is None:
            return False
        in_set = ((status.get("metadata") or {}).get("labels") or {}).get(_SET_LABEL)
        key = (self._cluster(match), in_set or "")
        if (known := self._on_pod.get(key)) is not None:
            return known
        servers = self._servers_of(match)
        found = any(map(_listens_on_pod, servers))
        if in_set and servers:
            if len(self._on_pod) >= _MOST_SETS_KEPT:
                self._on_pod.clear()
            self._on_pod[key] = found
        return found

    def _cluster(self, match: Match) -> Cluster:
        if cluster := self._regions.get(match.region or "", self._top):
            return cluster
        raise Invalid(
            f"the Agones file has no cluster for region {match.region}; add it, or a top-level `api`"
        )

    def _servers_of(self, match: Match) -> list[_Server]:
        selector = {"labelSelector": f"{MATCH_LABEL}={_label(match)}"}
        found = self._cluster(match).request("GET", "agones.dev", "gameservers", params=selector)["items"]
        # A server that makes itself ready again keeps the labels of its last match.
        return [
            server
            for server in found
            if server["status"]["state"] == "Allocated" and not server["metadata"].get("deletionTimestamp")
        ]


def _label(match: Match) -> str:
    """A private match's id is users' text, which may be no label, and may come again."""
    if match.private:
        return hashlib.sha256(f"{match.id} {match.created_at}".encode()).hexdigest()[:32]
    return match.backfill_of or match.id


def _allocation(cluster: Cluster, match: Match) -> dict[str, Any]:
    label = {MATCH_LABEL: _label(match)}
    # Selectors are tried in order, so a repeat gets the server that the match already has.
    selectors = [{"matchLabels": label, "gameServerState": "Allocated"}]
    document = match.model_dump_json(exclude={"timeline"})
    document = document if len(document.encode()) <= _MOST_MATCH_BYTES else ""
    if match.backfill_of:
        annotations = {"matchmaker/backfill-id": match.id, "matchmaker/backfill": document}
    else:
        selectors.append({"matchLabels": cluster.site.labels_for(match), "gameServerState": "Ready"})
        annotations = {"matchmaker/match-id": match.id, "matchmaker/match": document}
        # A server that is used again still has those of its last match.
        annotations |= {"matchmaker/backfill-id": "", "matchmaker/backfill": ""}
    metadata = {"labels": label, "annotations": annotations}
    return {"selectors": selectors, "scheduling": cluster.site.scheduling, "metadata": metadata}


def _name(server: _Server) -> str:
    return str(server["metadata"]["name"])


def _listens_on_pod(server: _Server) -> bool:
    ports = server.get("spec", {}).get("ports") or [{}]
    return bool(ports[0].get("portPolicy") == "None")


def _pod_address(status: dict[str, Any]) -> str | None:
    return next((one["address"] for one in status.get("addresses") or () if one["type"] == "PodIP"), None)


def _assignment(name: str, status: dict[str, Any], on_pod: bool) -> dict[str, Any]:
    """`address` in a status is the node's, where a port of the policy `None` is not open."""
    ports = status.get("ports") or []
    return {
        "server": name,
        "address": (on_pod and _pod_address(status)) or status["address"],
        "port": ports[0]["port"] if ports else None,
        "ports": {port.get("name", ""): port["port"] for port in ports},
    }
