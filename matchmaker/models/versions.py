"""The configurations that a realm has had."""

from pydantic import BaseModel


class ConfigVersion(BaseModel):
    """One configuration: when it was applied, by whom, and how it differs from the one before."""

    version: int
    at: float | None = None
    by: str = ""
    reason: str = ""
    changes: list[str] = []
