"""HTTP's Retry-After header."""

import time
from email.utils import mktime_tz, parsedate_tz

import httpx


def retry_after(response: httpx.Response) -> float:
    """The seconds that a refusal asks us to wait, given as a number or a date; 0 if it does not say."""
    said = response.headers.get("retry-after", "")
    try:
        seconds = mktime_tz(date) - time.time() if (date := parsedate_tz(said)) else float(said)
    except (ValueError, OverflowError):
        return 0
    return seconds if seconds > 0 else 0
