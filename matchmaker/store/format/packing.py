"""Packs the JSON of a final match. Those are most of what a realm holds, and no script reads their teams."""

import zlib
from binascii import a2b_base64, b2a_base64

_TEAMS = ',"teams":'
_WINDOW_BITS = -12
_MEMORY_LEVEL = 2
# Part of the stored format: a record can be unpacked only with the words that packed it.
_COMMON_WORDS = (
    '"role":"","loadout":"","guest":true,"bot":true,"profile":{"reaction_ms":,"mistake_rate":0.},"state":"left",'
    '"attributes":{},"region":"","started_at":,"timeline":[{"at":,"type":"started"},"type":"ready","detail":{"'
    '"reason":"match_ttl","mu":,"sigma":,"rated":true,"board":"ranked","changes":[{"player_id":"","before":1'
    ',"after":1,"xp":100},"xp":25}]'
    '[{"name":"blue","players":[{"id":"","ticket_id":"","rating":1}],"win_probability":0.5,"ordinal":1.0},'
    '{"name":"orange","players":[{"id":"}],"rated":false,"ended_at":,"result":{"ranks":[1,2],"key":"'
)


def pack(document: str) -> str:
    """Everything from `teams` on becomes one string. The ids in it are found again in the part before."""
    outline, _, rest = document.partition(_TEAMS)
    packer = zlib.compressobj(
        wbits=_WINDOW_BITS, memLevel=_MEMORY_LEVEL, zdict=(_COMMON_WORDS + outline).encode()
    )
    packed = b2a_base64(packer.compress(rest.encode()) + packer.flush(), newline=False)
    return f'{outline}{_TEAMS}"{packed.decode()}"}}'


def unpack(document: str) -> str:
    outline, _, rest = document.partition(_TEAMS)
    if not rest.startswith('"'):
        return document
    unpacker = zlib.decompressobj(_WINDOW_BITS, (_COMMON_WORDS + outline).encode())
    return outline + _TEAMS + unpacker.decompress(a2b_base64(rest[1:-2])).decode()
