"""The codes by which players find a lobby."""

import secrets
import unicodedata

from matchmaker.errors import NotFound, RateLimited, shorten
from matchmaker.models.fields import TEXT, checked, new_id
from matchmaker.store.realm import Realm, configured
from matchmaker.store.redis.requests import Op

# No vowels, so that a code spells no word, and none of 0, 1 and L, which are misread. Eight make 38 bits.
_ALPHABET = "23456789BCDFGHJKMNPQRSTVWXZ"
_LENGTH = 8


def new_code() -> str:
    number = secrets.randbelow(len(_ALPHABET) ** _LENGTH)
    return "".join(
        [_ALPHABET[number // len(_ALPHABET) ** place % len(_ALPHABET)] for place in range(_LENGTH)]
    )


def code_name(code: str) -> str:
    """The field of `lobby_names` for a code as a player typed it."""
    return "code\t" + "".join(filter(str.isalnum, unicodedata.normalize("NFKC", code))).upper()


def wrong_code(code: str) -> NotFound:
    return NotFound(f"no lobby has the code {shorten(code)}; check it, or ask for a new one")


@configured
def guess(realm: Realm, code: str, player_id: str) -> Op[str]:
    """The id of the code's lobby. A wrong code counts against the player."""
    # A code that was copied often ends in a line break.
    code = checked(TEXT, code.strip() if isinstance(code, str) else code, "code")
    settings = realm.settings
    most = settings.config.lobbies.wrong_codes_per_minute
    _, (word, *detail) = yield from realm.run(
        "lobby_guess", code_name(code), player_id, str(most), new_id()[:6], version=settings.version
    )
    if word == "limited":
        wait = int(detail[0]) / 1000
        raise RateLimited(
            f"player {shorten(player_id)} has tried {most} wrong codes; try again in {wait:g} s", wait
        )
    if word == "wrong":
        raise wrong_code(code)
    return str(detail[0])
