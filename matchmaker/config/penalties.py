"""Lock-outs for players who spoil matches."""

from typing import Annotated

from pydantic import Field

from matchmaker.config.durations import Delay, Span
from matchmaker.models.fields import Input

_Steps = Annotated[list[Delay], Field(max_length=100)]


class PenaltyConfig(Input):
    """Seconds locked out after the first offence, the second, and so on. The last step repeats."""

    decline: _Steps = Field(default_factory=list)
    leave: _Steps = Field(default_factory=list)
    forgive_after: Span = 86_400
