"""Every refusal that the matchmaker can give, each with a stable code."""

from typing import Any, ClassVar, Self

from pydantic import ValidationError

_PROBLEMS_SHOWN = 3
_INPUT_SHOWN = 40


class MatchmakerError(Exception):
    """The base of all errors. Programs branch on `code`; the message is for people."""

    code: ClassVar[str] = "error"

    def as_dict(self) -> dict[str, Any]:
        """The error as JSON: `code`, `message` and the fields of its kind."""
        return {"code": self.code, "message": str(self), **vars(self)}


class Invalid(MatchmakerError, ValueError):
    """The input can never be accepted as it is."""

    code = "invalid"

    @classmethod
    def from_validation(cls, error: ValidationError, where: str = "") -> Self:
        """One line that names each bad field of a model."""
        problems = []
        for problem in error.errors(include_url=False)[:_PROBLEMS_SHOWN]:
            text = problem["msg"].removeprefix("Value error, ")
            if problem["type"] == "extra_forbidden":
                text = "unknown key; check its spelling"
            elif problem["type"] == "string_pattern_mismatch" and "x1f" in text:
                text = "must not contain control characters"
            elif isinstance(problem["input"], str | int | float) and problem["type"] != "value_error":
                text += f" (got {shorten(problem['input'])})"
            path = ".".join(_printable(part) for part in problem["loc"])
            problems.append(f"{path}: {text}" if path else text)
        if error.error_count() > _PROBLEMS_SHOWN:
            problems.append(f"and {error.error_count() - _PROBLEMS_SHOWN} more")
        return cls((f"{where}: " if where else "") + "; ".join(problems))


class NotFound(MatchmakerError):
    """No such ticket, match or player, or retention has removed it."""

    code = "not_found"


class Conflict(MatchmakerError):
    """The request contradicts what has already happened."""

    code = "conflict"


class AlreadyQueued(MatchmakerError):
    """A player already holds the active ticket `ticket_id`."""

    code = "already_queued"

    def __init__(self, message: str, ticket_id: str = "") -> None:
        super().__init__(message)
        self.ticket_id = ticket_id


class RateLimited(MatchmakerError):
    """A player joins too often, and may try again in `retry_after` seconds."""

    code = "rate_limited"

    def __init__(self, message: str, retry_after: float = 0.0) -> None:
        super().__init__(message)
        self.retry_after = retry_after


class LockedOut(RateLimited):
    """`player_id` has a penalty, and may queue again in `retry_after` seconds."""

    code = "locked_out"

    def __init__(self, message: str, retry_after: float = 0.0, player_id: str = "") -> None:
        super().__init__(message, retry_after)
        self.player_id = player_id


class QueueClosed(MatchmakerError):
    """The queue is draining and takes no new tickets."""

    code = "queue_closed"


class Unavailable(MatchmakerError):
    """Redis is down, full or refusing. The call may have taken effect, and is safe to repeat."""

    code = "unavailable"


def shorten(value: object) -> str:
    """A user's value as it may appear in a one-line message."""
    try:
        text = repr(value)
    except ValueError:  # Python refuses to print an integer of thousands of digits.
        return "a huge number"
    return text if len(text) <= _INPUT_SHOWN else text[:_INPUT_SHOWN] + "…"


def _printable(part: str | int) -> str:
    text = str(part)
    return text if text.isprintable() and len(text) <= 2 * _INPUT_SHOWN else shorten(text)
