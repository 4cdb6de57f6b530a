"""The file that says where the fleets are, and which of their servers suit a match."""

import re
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field, HttpUrl, StringConstraints

from matchmaker.config.durations import Span
from matchmaker.errors import Invalid, shorten
from matchmaker.models.fields import Id, Input
from matchmaker.models.matches import Match

# Kubernetes's rules for labels.
_VALUE = r"([A-Za-z0-9]([A-Za-z0-9_.-]{0,61}[A-Za-z0-9])?)"
LABEL_VALUE = re.compile(f"{_VALUE}?")
_LABEL_KEY = re.compile(rf"([a-z0-9]([a-z0-9.-]{{0,251}}[a-z0-9])?/)?{_VALUE}")
_LABEL_RULE = "up to 63 letters, digits, -, _ and ., with a letter or digit at each end"
_PLACEHOLDER = re.compile(r"\{(queue|region|attributes\.[^{}]+)\}")
# Its value is the name of a Kubernetes object, which has no capitals and no underscore.
_FLEET = "agones.dev/fleet"


def _as_name(text: str) -> str:
    return text.lower().replace("_", "-")


def _checked_labels(labels: object) -> object:
    for key, template in labels.items() if isinstance(labels, dict) else ():
        if not isinstance(template, str):
            raise ValueError(
                f"{shorten(key)} must be text; put quotes around its value, and a key with a dot"
            )
        if not _LABEL_KEY.fullmatch(key):
            raise ValueError(f"{shorten(key)} is no Kubernetes label; after any prefix/, use {_LABEL_RULE}")
        if not LABEL_VALUE.fullmatch(_PLACEHOLDER.sub("x", template)):
            raise ValueError(
                f"{shorten(template)} is no label value; use {{queue}}, {{region}}, {{attributes.NAME}}, "
                f"and {_LABEL_RULE}"
            )
        if key == _FLEET and (fixed := _PLACEHOLDER.sub("", template)) != _as_name(fixed):
            raise ValueError(f"{shorten(template)} is no fleet's name, which has no capitals and no _")
    return labels


class Site(Input):
    """One namespace of one cluster. Without `api`, it is the cluster that the worker runs in."""

    api: HttpUrl | None = None
    token_file: Path | None = None
    ca_file: Path | None = None
    namespace: Annotated[str, StringConstraints(pattern=r"^[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?$")] = "default"
    labels: Annotated[dict[str, str], BeforeValidator(_checked_labels)] = Field(default_factory=dict)
    scheduling: Literal["Packed", "Distributed"] = "Packed"
    # Under the default `attempt_timeout`, so that the failure has a reason.
    timeout: Span = 8

    def labels_for(self, match: Match) -> dict[str, str]:
        known = {f"attributes.{name}": value for name, value in match.attributes.items()}
        known |= {"queue": match.queue, "region": match.region or ""}
        labels = {}
        for key, template in self.labels.items():
            # A match with no region may be played anywhere.
            if template == "{region}" and match.region is None:
                continue
            for name in _PLACEHOLDER.findall(template):
                if not known.get(name):
                    raise Invalid(f"label {key} needs {{{name}}}, which the match does not have")
            value = _PLACEHOLDER.sub(lambda found: known[found[1]], template)
            labels[key] = _as_name(value) if key == _FLEET else value
            if not LABEL_VALUE.fullmatch(labels[key]):
                raise Invalid(f"label {key} would be {shorten(labels[key])}, but must be {_LABEL_RULE}")
        return labels


class AgonesSettings(Site):
    regions: dict[Id, Site] = Field(default_factory=dict)

    def site(self, region: str | None) -> Site:
        """A region's table adds to the file's top, but another cluster never gets the top's credentials."""
        own = self.regions.get(region or "")
        if own is None:
            return self
        changes = {"token_file": None, "ca_file": None} if own.api else {}
        changes |= {name: getattr(own, name) for name in own.model_fields_set}
        return self.model_copy(update={**changes, "labels": self.labels | own.labels})
