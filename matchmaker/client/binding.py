"""Makes a store operation a method of both clients."""

import inspect
from collections.abc import Callable, Coroutine
from functools import wraps
from typing import Any, Concatenate, Generic, ParamSpec, TypeVar, get_args, overload

from matchmaker.store.redis.async_driver import AsyncDriver
from matchmaker.store.redis.driver import Driver
from matchmaker.store.redis.requests import Op

_P = ParamSpec("_P")
_T = TypeVar("_T")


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


def _bind(cls: type, make: Callable[[Callable[..., Op[Any]]], Callable[..., Any]]) -> None:
    for name, listed in inspect.getmembers(cls, lambda member: isinstance(member, operation)):
        method = wraps(listed.op)(make(listed.op))
        # So that help() and editors show the method as it is called.
        signature = inspect.signature(listed.op)
        subject, *rest = signature.parameters.values()
        method.__signature__ = signature.replace(  # type: ignore[attr-defined]
            parameters=[subject.replace(name="self", annotation=subject.empty), *rest],
            return_annotation=get_args(signature.return_annotation)[-1],
        )
        method.__name__, method.__qualname__ = name, f"{cls.__name__}.{name}"
        setattr(cls, name, method)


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
