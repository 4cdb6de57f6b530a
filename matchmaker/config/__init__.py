"""The configuration, as it is written in TOML and stored in Redis."""

from matchmaker.config.realm import Config

__all__ = ["Config"]
