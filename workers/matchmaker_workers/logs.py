"""A worker's log: one JSON object a line, with no password in it."""

import json
import logging
import re
from datetime import UTC, datetime

_log = logging.getLogger("matchmaker.worker")

_CREDENTIALS = re.compile(r"(?<=://)[^\s/]*@")
_SECRET_PARAMETER = re.compile(r"((?:password|secret|token)=)[^\s&'\"]+", re.IGNORECASE)


def without_secrets(text: str) -> str:
    """An exception from a game server's own code often quotes the URL that it called."""
    return _SECRET_PARAMETER.sub(r"\1***", _CREDENTIALS.sub("***@", text))


def log(level: int, event: str, message: str, error: BaseException | None = None, **fields: object) -> None:
    """Programs branch on `event`. `error` adds its traceback."""
    _log.log(level, "%s", message, exc_info=error, extra={"fields": {"event": event, **fields}})


class JsonLines(logging.Formatter):
    def __init__(self, **constant: str) -> None:
        super().__init__()
        self._constant = constant

    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "event": record.name,
            "message": without_secrets(record.getMessage()),
            **getattr(record, "fields", {}),
            **self._constant,
        }
        if record.exc_info:
            line["traceback"] = without_secrets(self.formatException(record.exc_info))
        return json.dumps(line, default=str)


def log_to_stderr(level: str, **constant: str) -> None:
    """The game server's loggers and Python's warnings take the same form."""
    handler = logging.StreamHandler()
    handler.setFormatter(JsonLines(**constant))
    logging.basicConfig(level=level.upper(), handlers=[handler], force=True)
    logging.captureWarnings(True)
    # These write a line for every job or request.
    for name in ("httpx", "httpcore", "rq.queue"):
        logging.getLogger(name).setLevel(logging.WARNING)
