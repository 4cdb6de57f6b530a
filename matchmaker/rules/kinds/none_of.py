"""None of the `rules` holds."""

from collections.abc import Callable, Sequence

from pydantic import Field

from matchmaker.models.fields import Id, Items
from matchmaker.rules.protocol import MAX_RULES
from matchmaker.rules.shapes import Combination


class NoneOf(Combination):
    rules: Items[Id] = Field(min_length=1, max_length=MAX_RULES)

    def parts(self) -> Sequence[str]:
        return self.rules

    def combine(self, holds: Callable[[str], bool]) -> bool:
        return not any(map(holds, self.rules))

    def reason(self, name: str) -> str:
        return f"a fit for {' or '.join(self.rules)}, which {name} forbids"
