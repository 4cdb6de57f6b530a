import pytest


@pytest.fixture
def saved(tmp_path):
    """Saves text or bytes, and gives the path."""

    def save(content, encoding="utf-8"):
        path = tmp_path / "input.txt"
        path.write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
        return path

    return save
