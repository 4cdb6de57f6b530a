"""Reads a TOML file into a model."""

import os
import tomllib
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from matchmaker.encoding import decode
from matchmaker.errors import Invalid

_Model = TypeVar("_Model", bound=BaseModel)


def load_toml(model: type[_Model], path: str | os.PathLike[str], if_empty: str) -> _Model:
    """Whatever is wrong with the file raises `Invalid`. `if_empty` says what an empty one lacks."""
    try:
        text = decode(Path(path).read_bytes(), str(path))
        if not text.strip():  # A failed save must not pass for the defaults.
            raise Invalid(f"{path}: the file is empty; {if_empty}")
        return model.model_validate(tomllib.loads(text))
    except ValidationError as error:
        raise Invalid.from_validation(error, str(path)) from None
    except Invalid:
        raise
    except tomllib.TOMLDecodeError as error:
        # Text pasted from a page or a word processor looks right, so name what cannot be seen.
        pasted = any(char in text for char in "\N{NO-BREAK SPACE}\u201c\u201d")
        hint = "; the file has no-break spaces or curly quotes, so retype those" if pasted else ""
        raise Invalid(f"{path}: {error}{hint}") from None
    except RecursionError:
        raise Invalid(f"{path}: a value is nested too deeply") from None
    except OSError as error:
        raise Invalid(f"{path}: cannot be read: {error.strerror or error}") from None
    except ValueError as error:
        raise Invalid(f"{path}: {error}") from None
