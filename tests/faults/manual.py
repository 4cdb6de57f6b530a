"""Tests take their ACL rules from the manual, so that it cannot go stale."""

import re
from pathlib import Path

_MANUAL = (Path(__file__).parents[2] / "docs/deployment.md").read_text()


def acl_rules(user):
    """The rules of each command for this user."""
    return re.findall(rf"^ACL SETUSER {user} (?:on >\S+ )?(.*?)\n(?! )", _MANUAL, re.M | re.S)
