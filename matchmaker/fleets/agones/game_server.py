"""Allocates a server for each match, and finds it again by a label."""

import hashlib
import os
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


class AgonesGameServer(GameServer):
    def __init__(self, path: str | os.PathLike[str]) -> None:
        settings = load_toml(AgonesSettings, path, 'add the fleet\'s [labels], such as "agones.dev/fleet"')
        self._regions = {name: Cluster(settings.site(name)) for name in settings.regions}
        # A file may name a cluster for each region, and none for the rest.
        has_top = settings.api or own_cluster() or not settings.regions
        self._top = Cluster(settings) if has_top else None

    def start_match(self, match: Match) -> dict[str, Any]:
        cluster = self._cluster(match)
        # Agones chooses from a cache, which may not yet show what an earlier attempt did.
        repeated = any(entry.type == "attempt_failed" for entry in match.timeline)
        if repeated and not match.backfill_of and (servers := self._servers_of(match)):
            return _assignment(servers[0]["metadata"]["name"], servers[0]["status"])
        request = {
            "apiVersion": "allocation.agones.dev/v1",
            "kind": "GameServerAllocation",
            "spec": _allocation(cluster, match),
        }
        reply = cluster.request("POST", "allocation.agones.dev", "gameserverallocations", json=request)
        status = reply["status"]
        if status["state"] == "Allocated":
            return _assignment(status["gameServerName"], status)
        if status["state"] != "UnAllocated":
            raise AgonesError(f"Agones answered {status['state']}")
        if match.backfill_of:
            raise AgonesError(f"no allocated server has match {match.backfill_of}")
        labels = ", ".join(f"{key}={value}" for key, value in cluster.site.labels_for(match).items())
        raise FleetBusy(f"Agones has no ready server{f' with {labels}' if labels else ''}")

    def abort_match(self, match: Match) -> None:
        # A backfill's server goes on with its parent.
        for server in [] if match.backfill_of else self._servers_of(match):
            known = server["metadata"]
            # Refused if the server has changed since, as when it has gone on to another match.
            unchanged = {"preconditions": {key: known[key] for key in ("uid", "resourceVersion")}}
            self._cluster(match).request(
                "DELETE", "agones.dev", f"gameservers/{known['name']}", json=unchanged
            )

    def _cluster(self, match: Match) -> Cluster:
        if cluster := self._regions.get(match.region or "", self._top):
            return cluster
        raise Invalid(
            f"the Agones file has no cluster for region {match.region}; add it, or a top-level `api`"
        )

    def _servers_of(self, match: Match) -> list[dict[str, Any]]:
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


def _assignment(name: str, status: dict[str, Any]) -> dict[str, Any]:
    ports = status.get("ports") or []
    return {
        "server": name,
        "address": status["address"],
        "port": ports[0]["port"] if ports else None,
        "ports": {port.get("name", ""): port["port"] for port in ports},
    }
