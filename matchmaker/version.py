"""The release's number. The package's metadata is built from it."""

__version__ = "0.3.0"
