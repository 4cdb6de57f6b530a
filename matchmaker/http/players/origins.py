"""The web origins whose pages may call with a player token."""

import os
import re
from collections.abc import Iterable

from matchmaker.errors import Invalid, shorten

VARIABLE = "MATCHMAKER_ALLOWED_ORIGINS"
ANY = "*"

_ORIGIN = re.compile(r"[a-z][a-z0-9+.-]*://(\[[0-9a-f:]+\]|[a-z0-9_.-]+)(:\d{1,5})?")
_DEFAULT_PORTS = {"http": ":80", "https": ":443"}


def allowed_origins(given: Iterable[str] | None = None) -> frozenset[str]:
    """Those given, or else the environment's, spelled as a browser sends them."""
    texts = os.environ.get(VARIABLE, "").split(",") if given is None else given
    return frozenset(_origin(text) for text in texts if text.strip())


def _origin(text: str) -> str:
    origin = text.strip().lower().removesuffix("/")
    if origin != ANY and not _ORIGIN.fullmatch(origin):
        raise Invalid(
            f"{VARIABLE}: {shorten(text)} is no origin; give a scheme and a host with no path,"
            " such as https://play.example.com"
        )
    return origin.removesuffix(_DEFAULT_PORTS.get(origin.partition(":")[0], ""))
