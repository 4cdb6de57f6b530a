"""Requests to one cluster's API server."""

import os
import ssl
from contextlib import suppress
from pathlib import Path
from typing import Any

import httpx

from matchmaker.errors import Invalid
from matchmaker.fleets.agones.settings import Site
from matchmaker.fleets.retry_after import retry_after
from matchmaker.models.servers import FleetBusy

# Where Kubernetes mounts a pod's own credentials.
SERVICE_ACCOUNT = Path("/var/run/secrets/kubernetes.io/serviceaccount")
_REFUSAL_SHOWN = 300


class AgonesError(Exception):
    """The cluster did not do as it was asked."""


def own_cluster() -> str | None:
    """The API server of the cluster that this process runs in."""
    host, port = os.environ.get("KUBERNETES_SERVICE_HOST"), os.environ.get("KUBERNETES_SERVICE_PORT", "443")
    return str(httpx.URL(scheme="https", host=host, port=int(port))) if host else None


class Cluster:
    """Threads may share it."""

    def __init__(self, site: Site) -> None:
        url = str(site.api) if site.api else own_cluster()
        if url is None:
            raise Invalid("this worker does not run in Kubernetes, so the Agones file needs an `api` URL")
        self.site = site
        self._token_file = site.token_file or (None if site.api else SERVICE_ACCOUNT / "token")
        ca_file = site.ca_file or (None if site.api else SERVICE_ACCOUNT / "ca.crt")
        try:
            self._headers()
        except OSError as error:
            raise Invalid(f"token_file {self._token_file}: cannot be read: {error.strerror}") from None
        try:
            tls = ssl.create_default_context(cafile=ca_file)
        except OSError as error:
            raise Invalid(f"ca_file {ca_file}: cannot be used: {error.strerror}") from None
        unlimited = httpx.Limits(max_connections=None)
        self._http = httpx.Client(
            base_url=url, verify=tls, timeout=site.timeout, limits=unlimited, trust_env=False
        )
        self._name = f"the cluster at {self._http.base_url.netloc.decode()}"

    def request(self, method: str, group: str, resource: str, **details: Any) -> Any:
        path = f"/apis/{group}/v1/namespaces/{self.site.namespace}/{resource}"
        try:
            response = self._http.request(method, path, headers=self._headers(), **details)
        except httpx.HTTPError as error:
            raise AgonesError(f"{self._name} did not answer: {type(error).__name__} {error}") from None
        if method == "DELETE" and response.status_code == httpx.codes.NOT_FOUND:
            return None
        if response.is_success:
            return response.json()
        # Agones's own failures, and the API server's 503, are plain text.
        cause = response.text
        with suppress(ValueError, KeyError, TypeError):
            cause = str(response.json()["message"])
        cause = " ".join(cause[:_REFUSAL_SHOWN].split())
        said = f"{self._name} answered {response.status_code}: {cause}".removesuffix(": ")
        seconds = retry_after(response)
        raise FleetBusy(said, seconds) if seconds else AgonesError(said)

    def _headers(self) -> dict[str, str]:
        if self._token_file is None:
            return {}
        # Kubernetes replaces the file before its token expires.
        return {"authorization": f"Bearer {self._token_file.read_text().strip()}"}
