"""A connection with no server: the product's scripts run in an embedded Lua 5.1, as they do in Redis.

fakeredis would give the same answers, but it compiles a script anew for every call, and is too slow for this.
"""

import hashlib
import json
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from lupa import lua51  # type: ignore[import-untyped]
from redis.exceptions import NoScriptError

from matchmaker.simulation.keyspace import Keyspace

_SETUP = b"""
local call, encode, decode = ...
redis, cjson, python = {call = call, pcall = call}, {encode = encode, decode = decode}, nil
-- The heap is tiny, so at the usual pace it would be collected every few calls.
collectgarbage('setpause', 1000)
return function(source)
  local script = assert(loadstring(source))
  return function(keys, arguments)
    KEYS, ARGV = keys, arguments
    return script()
  end
end
"""


class MemoryStore:
    """As much of a redis-py connection as a simulation's `Client` uses."""

    def __init__(self) -> None:
        self._keyspace = Keyspace()
        self._commands = {
            name.upper().encode(): getattr(self._keyspace, name)
            for name in vars(Keyspace)
            if not name.startswith("_")
        }
        self._lua = lua51.LuaRuntime(encoding=None)
        self._compile = self._lua.execute(_SETUP, self._call, _encode, self._decode)
        self._scripts: dict[bytes, Any] = {}

    def execute_command(self, command: str, script: Any, key_count: bytes, *given: bytes | str) -> Any:
        """EVAL or EVALSHA."""
        if command == "EVAL":
            source = script.encode()
            script = hashlib.sha1(source, usedforsecurity=False).hexdigest().encode()
            self._scripts[script] = self._compile(source)
        if script not in self._scripts:
            raise NoScriptError
        parts = [part.encode() if isinstance(part, str) else part for part in given]
        keys, table = int(key_count), self._lua.table_from
        return _reply(self._scripts[script](table(parts[:keys]), table(parts[keys:])))

    def hscan(self, name: str, cursor: int, count: int) -> tuple[int, dict[bytes, bytes]]:
        flat = self._keyspace.hgetall(name.encode())
        return 0, dict(zip(flat[::2], flat[1::2]))

    def xread(self, streams: Mapping[str, str], count: int, block: int | None) -> list[Any]:
        """Hands each entry out once."""
        (name,) = streams
        unread = self._keyspace.unread[name.encode()]
        page = unread[:count]
        del unread[:count]
        return [[name, page]] if page else []

    def _call(self, name: bytes, *arguments: bytes) -> Any:
        if name not in self._commands:
            raise NotImplementedError(f"the simulator's store has no {name.decode()}; add it to keyspace.py")
        reply = self._commands[name](*arguments)
        return self._lua.table_from(reply, recursive=True) if type(reply) is list else reply

    def _decode(self, text: bytes) -> Any:
        return self._lua.table_from(_parsed(text), recursive=True)


# Every join and every tick brings the same settings.
@lru_cache(maxsize=8)
def _parsed(text: bytes) -> Any:
    return _in_bytes(json.loads(text))


def _in_bytes(value: Any) -> Any:
    if isinstance(value, str):
        return value.encode()
    if isinstance(value, list):
        return [_in_bytes(item) for item in value]
    if isinstance(value, dict):
        return {name.encode(): _in_bytes(item) for name, item in value.items()}
    return value


def _encode(value: Any) -> bytes:
    """Scripts encode only text, and lists of it."""
    plain = value.decode() if isinstance(value, bytes) else [item.decode() for item in value.values()]
    return json.dumps(plain, ensure_ascii=False, separators=(",", ":")).encode()


def _reply(value: Any) -> Any:
    if isinstance(value, bytes):
        return value
    if value is None or value is False:
        return None
    if isinstance(value, int | float):
        return int(value)
    return [_reply(value[number]) for number in range(1, len(value) + 1)]
