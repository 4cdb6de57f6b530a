"""Holds back an operation's answer until replicas have what it wrote."""

import hashlib
from functools import cache, partial
from typing import Any, TypeVar

import redis.asyncio.cluster
from redis.exceptions import AskError, NoPermissionError, NoScriptError, ResponseError

from matchmaker.errors import Invalid, Unavailable, shorten
from matchmaker.store.realm import Realm
from matchmaker.store.redis.clusters import is_cluster
from matchmaker.store.redis.connection import REDIS_FAILURES
from matchmaker.store.redis.requests import Call, Confirm, Eval, Op, text
from matchmaker.store.redis.scripts import Script
from matchmaker.store.redis.urls import MAX_REPLICAS, parse

_WAIT_MS = 1_000
# These write nothing, or only what a failover may lose without harm, such as a lease.
_UNCONFIRMED = frozenset(
    {"read", "scan", "follow", "read_with_ratings", "check", "ladder_check", "ladder_state"}
    | {"poll", "lease", "release", "check_in", "sample", "consume", "purge", "probe"}
    | {"lobby_read", "mentions", "history_take", "history_done", "ledger_locate", "ledger_record"}
)
# WAIT covers the log only up to its connection's last write, and a repeat writes nothing. So each script
# ends in a write that leaves no trace. The first removal lets it through at maxmemory.
_FENCED = """local reply = (function()
{source}
end)()
redis.call('HDEL', {key}, '')
redis.call('HSET', {key}, '', '')
redis.call('HDEL', {key}, '')
return reply"""

_T = TypeVar("_T")
_Command = tuple[Any, ...]


def replicas_wanted(connection: Any, given: int | None) -> int:
    """The client's argument, or else the URL's parameter."""
    if given is None:
        return parse(connection).replicas if isinstance(connection, str) else 0
    if type(given) is not int or not 0 <= given <= MAX_REPLICAS:
        raise Invalid(f"replicas: must be a whole number from 0 to {MAX_REPLICAS}, not {shorten(given)}")
    return given


def replicated(op: Op[_T], realm: Realm, replicas: int) -> Op[_T]:
    """The same operation, with a WAIT behind each script that may write."""
    confirmed = False
    try:
        request = next(op)
        while True:
            try:
                if isinstance(request, Confirm):
                    reply = None if confirmed else (yield from _confirm(realm, replicas))
                elif isinstance(request, Eval) and _may_write(request):
                    reply, confirmed = (yield from _run(request, replicas)), True
                else:
                    reply, confirmed = (yield request), False
            except Unavailable as failure:
                request = op.throw(failure)
            else:
                request = op.send(reply)
    except StopIteration as done:
        result: _T = done.value
        return result


def _may_write(request: Eval) -> bool:
    if request.script.name == "look":
        return "heartbeat" in text(request.arguments)
    return request.script.name not in _UNCONFIRMED


def _confirm(realm: Realm, replicas: int) -> Op[Any]:
    nothing = Script("confirm", "", b"", ("meta",))
    return (yield from _run(Eval(nothing, (b"1", realm.prefix + "meta")), replicas))


@cache
def _fenced(script: Script) -> tuple[str, str]:
    source = _FENCED.format(source=script.source, key=f"KEYS[{script.keys.index('meta') + 1}]")
    return hashlib.sha1(source.encode(), usedforsecurity=False).hexdigest(), source


def _run(request: Eval, replicas: int) -> Op[Any]:
    sha, source = _fenced(request.script)
    wait = ("WAIT", replicas, _WAIT_MS)
    reply, acknowledged = yield Call(partial(_send, ("EVALSHA", sha, *request.arguments), wait))
    if isinstance(reply, NoScriptError):
        reply, acknowledged = yield Call(partial(_send, ("EVAL", source, *request.arguments), wait))
    if isinstance(acknowledged, NoPermissionError) or "unknown command" in str(acknowledged):
        raise Unavailable(
            "the server lacks WAIT or this user may not run it, so replicas cannot be waited for;"
            " allow it, or remove the replicas option"
        )
    if isinstance(acknowledged, Exception) or acknowledged < replicas:
        count = 0 if isinstance(acknowledged, Exception) else acknowledged
        raise Unavailable(
            f"only {count} of {replicas} replicas confirmed the call within {_WAIT_MS / 1000:g} s,"
            " so a failover could lose it; repeat it, and check the replicas"
        )
    return reply


def _send(script: _Command, wait: _Command, connection: Any) -> Any:
    """Both commands on one connection. A Cluster's own pipeline would redirect them one by one."""
    if isinstance(connection, redis.asyncio.Redis | redis.asyncio.RedisCluster):
        return _send_async(script, wait, connection)
    key, cluster = script[3], is_cluster(connection)
    try:
        node = connection.get_redis_connection(connection.get_node_from_key(key)) if cluster else connection
        pipeline = node.pipeline(transaction=False).execute_command(*script).execute_command(*wait)
        return _unless_failed(pipeline.execute(raise_on_error=False))
    except REDIS_FAILURES as error:
        if cluster and _misrouted(error):
            # An ordinary command teaches the client where the slot is now.
            connection.exists(key)
        raise


async def _send_async(script: _Command, wait: _Command, connection: Any) -> Any:
    if not is_cluster(connection):
        pipeline = connection.pipeline(transaction=False).execute_command(*script).execute_command(*wait)
        return _unless_failed(await pipeline.execute(raise_on_error=False))
    commands = [redis.asyncio.cluster.PipelineCommand(n, *one) for n, one in enumerate((script, wait))]
    try:
        await connection.initialize()
        await connection.get_node_from_key(script[3]).execute_pipeline(commands)
        return _unless_failed([command.result for command in commands])
    except REDIS_FAILURES as error:
        if _misrouted(error):
            await connection.exists(script[3])
        raise


def _unless_failed(replies: list[Any]) -> list[Any]:
    if isinstance(replies[0], Exception) and not isinstance(replies[0], NoScriptError):
        raise replies[0]
    return replies


def _misrouted(error: Exception) -> bool:
    return isinstance(error, AskError) or not isinstance(error, ResponseError)
