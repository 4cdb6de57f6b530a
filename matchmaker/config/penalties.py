"""Lock-outs for players who spoil matches."""

from typing import Annotated

from pydantic import Field

from matchmaker.config.durations import Delay, Span
from matchmaker.models.fields import Input, Items

_Steps = Annotated[Items[Delay], Field(max_length=100)]


class PenaltyConfig(Input):
    """Seconds locked out after the first offence, the second, and so on. The last step repeats."""

    decline: _Steps = Field(
        default_factory=list,
        description="Seconds locked out after the first, second and each later decline or silence.",
    )
    leave: _Steps = Field(default_factory=list, description="The same for leaving a match, or not returning.")
    forgive_after: Span = Field(
        default=86_400, description="Each this many seconds without an offence take one off the count."
    )
