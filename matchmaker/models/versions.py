"""The configurations that a realm has had."""

from pydantic import BaseModel, Field


class ConfigVersion(BaseModel):
    """One configuration: when it was applied, by whom, and how it differs from the one before."""

    version: int = Field(description="Its number, for `rollback`.")
    at: float | None = Field(
        default=None, description="When it was applied; null if an earlier release applied it."
    )
    by: str = Field(default="", description="Who did it, for the audit trail.")
    reason: str = Field(default="", description="Why it happened.")
    changes: list[str] = Field(default=[], description="How it differs from the version before.")
