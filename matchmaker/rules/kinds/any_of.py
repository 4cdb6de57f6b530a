"""All the rules of one of the `options` hold."""

from collections.abc import Callable, Sequence
from typing import Annotated

from pydantic import Field

from matchmaker.models.fields import Id, Items
from matchmaker.rules.protocol import MAX_RULES
from matchmaker.rules.shapes import Combination


class AnyOf(Combination):
    options: Items[Annotated[Items[Id], Field(min_length=1, max_length=MAX_RULES)]] = Field(
        min_length=1, max_length=MAX_RULES
    )

    def parts(self) -> Sequence[str]:
        return [name for option in self.options for name in option]

    def combine(self, holds: Callable[[str], bool]) -> bool:
        return any(all(map(holds, option)) for option in self.options)

    def alternatives(self) -> Sequence[Sequence[str]]:
        return self.options

    def reason(self, name: str) -> str:
        return f"unable to meet any option of the rule {name} with you"
