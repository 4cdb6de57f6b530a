"""Where made-up players live, and their pings from there."""

import random
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

from pydantic import Field, TypeAdapter, ValidationError

from matchmaker.encoding import decode
from matchmaker.errors import Invalid, shorten
from matchmaker.models.fields import MAX_REGIONS, Id
from matchmaker.simulation.traffic import Demand, Weights

_DEFAULT_REGIONS = {"europe": 45.0, "america": 40.0, "asia": 15.0}
# Without a table of pings.
_NEAR_MS, _FAR_MS = 10, 110
# From a player's home to the nearest data centre: log-normal.
_LAST_MILE_MS, _LAST_MILE_SIGMA = 15, 0.5

_Ping = Annotated[float, Field(strict=True, allow_inf_nan=False, ge=0, le=100_000)]
_TABLE = TypeAdapter(Annotated[dict[Id, dict[Id, _Ping]], Field(min_length=1)])


class Geography:
    """Players measure every region that has players. Without other word, they live where `served` says."""

    def __init__(self, demand: Demand, served: Sequence[str] = ()) -> None:
        table = _read(demand.pings) if demand.pings else None
        self.homes: Weights = demand.regions or dict.fromkeys(table or served, 1.0) or _DEFAULT_REGIONS
        if len(self.homes) > MAX_REGIONS:
            raise Invalid(f"--regions: a player measures at most {MAX_REGIONS} regions; name fewer")
        if table is None:
            table = {a: {b: _NEAR_MS if a == b else _FAR_MS for b in self.homes} for a in self.homes}
        for home in self.homes:
            if home not in table:
                raise Invalid(f"--regions: {demand.pings} has no {shorten(home)}; it has {', '.join(table)}")
        # A table may leave out the way from a region to itself.
        self._pings = {
            home: {home: _NEAR_MS} | {to: ms for to, ms in table[home].items() if to in self.homes}
            for home in self.homes
        }
        self.source = f"from {Path(demand.pings).name}" if demand.pings else f"made up, {_FAR_MS} ms apart"

    def measure(self, home: str, rng: random.Random) -> dict[str, int]:
        last_mile = _LAST_MILE_MS * rng.lognormvariate(0, _LAST_MILE_SIGMA)
        return {region: round(ms + last_mile) for region, ms in self._pings[home].items()}


def _read(path: str) -> dict[str, dict[str, float]]:
    try:
        return _TABLE.validate_json(decode(Path(path).read_bytes(), path))
    except OSError as error:
        raise Invalid(f"{path}: cannot be read: {error.strerror or error}") from None
    except ValidationError as error:
        problem = Invalid.from_validation(error, path)
        raise Invalid(f'{problem}; write pings as {{"eu": {{"eu": 5, "us": 90}}, "us": …}}') from None
