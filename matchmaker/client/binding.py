"""Makes a store operation a method of both clients. Its module is loaded when the method is first used."""

import inspect
import threading
from collections.abc import Callable, Coroutine
from functools import wraps
from importlib import import_module
from typing import Any, Concatenate, Generic, ParamSpec, TypeVar, get_args, overload

from matchmaker.store.redis.async_driver import AsyncDriver
from matchmaker.store.redis.driver import Driver
from matchmaker.store.redis.requests import Op

_P = ParamSpec("_P")
_T = TypeVar("_T")
_Make = Callable[[Callable[..., Op[Any]]], Callable[..., Any]]

# Two threads that import at once can meet each other's modules half made.
_loading = threading.RLock()


class Deferred:
    """Stands in for a package, and only notes the name that is asked of it."""

    def __init__(self, name: str) -> None:
        self.dotted_name = name

    def __getattr__(self, name: str) -> "Deferred":
        return Deferred(f"{self.dotted_name}.{name}")


class operation(Generic[_P, _T]):
    """Stands in a list of operations until `Blocking` or `Asynchronous` makes a real method of it.

    The operation's first argument is the object's `_subject`.
    """

    def __init__(self, op: Callable[Concatenate[Any, _P], Op[_T]]) -> None:
        self.op = op

    @overload
    def __get__(self, instance: "Blocking", owner: type) -> Callable[_P, _T]: ...
    @overload
    def __get__(self, instance: "Asynchronous", owner: type) -> Callable[_P, Coroutine[Any, Any, _T]]: ...
    @overload
    def __get__(self, instance: None, owner: type) -> "operation[_P, _T]": ...
    def __get__(self, instance: object, owner: type) -> Any:
        return self


class _Unloaded:
    """Replaces itself with the real method."""

    def __init__(self, cls: type, name: str, op: Any, make: _Make) -> None:
        self._cls, self._name, self._op, self._make = cls, name, op, make

    def __get__(self, instance: object, owner: type) -> Any:
        op = self._op
        if isinstance(op, Deferred):
            module, _, name = op.dotted_name.rpartition(".")
            with _loading:
                op = getattr(import_module(module), name)
        method = wraps(op)(self._make(op))
        # So that help() and editors show the method as it is called.
        signature = inspect.signature(op)
        subject, *rest = signature.parameters.values()
        method.__signature__ = signature.replace(  # type: ignore[attr-defined]
            parameters=[subject.replace(name="self", annotation=subject.empty), *rest],
            return_annotation=get_args(signature.return_annotation)[-1],
        )
        method.__name__, method.__qualname__ = self._name, f"{self._cls.__name__}.{self._name}"
        setattr(self._cls, self._name, method)
        return method.__get__(instance, owner)


def _bind(cls: type, make: _Make) -> None:
    for name, listed in inspect.getmembers_static(cls, lambda member: isinstance(member, operation)):
        setattr(cls, name, _Unloaded(cls, name, listed.op, make))


class Blocking:
    _driver: Driver
    _subject: Any

    def __init_subclass__(cls) -> None:
        def make(op: Callable[..., Op[Any]]) -> Callable[..., Any]:
            def method(self: Blocking, *args: Any, **kwargs: Any) -> Any:
                return self._driver.run(op(self._subject, *args, **kwargs))

            return method

        _bind(cls, make)


class Asynchronous:
    _driver: AsyncDriver
    _subject: Any

    def __init_subclass__(cls) -> None:
        def make(op: Callable[..., Op[Any]]) -> Callable[..., Any]:
            async def method(self: Asynchronous, *args: Any, **kwargs: Any) -> Any:
                return await self._driver.run(op(self._subject, *args, **kwargs))

            return method

        _bind(cls, make)
