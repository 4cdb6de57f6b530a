"""A distributed matchmaker for online games, on Redis."""

from importlib import import_module
from typing import TYPE_CHECKING

from matchmaker.version import __version__ as __version__

if TYPE_CHECKING:
    from matchmaker.public import *  # noqa: F403
else:
    # Loaded on first use, so that a command or a plug-in that needs one module does not load them all.
    def __getattr__(name: str) -> object:
        if name[0].isupper() or name == "__all__":
            public = import_module("matchmaker.public")
            globals().update({one: getattr(public, one) for one in public.__all__}, __all__=public.__all__)
        if name not in globals():
            raise AttributeError(f"module 'matchmaker' has no attribute {name!r}")
        return globals()[name]

    def __dir__() -> list[str]:
        return sorted({*__getattr__("__all__"), *globals()})
