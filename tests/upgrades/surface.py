"""The public surface, one fact a line."""

import inspect
import typing

import click
import fakeredis
from pydantic import BaseModel

import matchmaker
from matchmaker.cli import main
from matchmaker.http.app import create_app
from tests.builders import events
from tests.upgrades.history import play
from tests.upgrades.second_format import play_on


def surface():
    return {*_python(), *_commands(main, "matchmaker"), *_routes(), *_events()}


def _python():
    client = matchmaker.Client(fakeredis.FakeRedis())
    things = {name: getattr(matchmaker, name) for name in matchmaker.__all__} | {
        "Ladder": type(client.ladder("x"))
    }
    models = set()
    for name, thing in things.items():
        yield f"python {name}"
        if not inspect.isclass(thing):
            continue
        if issubclass(thing, matchmaker.MatchmakerError):
            yield f"error {name} code={thing.code} fields={','.join(thing('').as_dict())}"
        models |= _models_in(thing)
        for method_name, method in inspect.getmembers(thing, inspect.isroutine):
            ours = (getattr(method, "__module__", None) or "").startswith("matchmaker")
            if ours and (method_name == "__init__" or not method_name.startswith("_")):
                yield from _signature(f"python {name}.{method_name}", inspect.signature(method))
                models |= _models_in(inspect.signature(method).return_annotation)
    for model in models:
        for field_name, field in model.model_fields.items():
            yield f"model {model.__name__}.{field_name}"
            for value in _literals(field.annotation):
                yield f"model {model.__name__}.{field_name} = {value}"
        if model.model_config.get("extra") == "forbid":
            required = [name for name, field in model.model_fields.items() if field.is_required()]
            yield f"model {model.__name__} requires {','.join(required) or 'nothing'}"


def _signature(name, signature):
    parameters = [parameter for parameter in signature.parameters.values() if parameter.name != "self"]
    yield f"{name} requires {','.join(p.name for p in parameters if p.default is p.empty) or 'nothing'}"
    # The asynchronous client's parameters are held equal to the blocking one's elsewhere.
    for position, parameter in enumerate([] if "AsyncClient" in name else parameters):
        yield f"{name} {parameter.name}" + (
            "" if parameter.kind is parameter.KEYWORD_ONLY else f" at {position}"
        )


def _models_in(annotation, within=()):
    if inspect.isclass(annotation) and not typing.get_args(annotation) and issubclass(annotation, BaseModel):
        # A model may hold others of its own kind.
        fields = () if annotation in within else annotation.model_fields.values()
        return {annotation}.union(*(_models_in(field.annotation, (*within, annotation)) for field in fields))
    return set().union(*(_models_in(argument, within) for argument in typing.get_args(annotation)))


def _literals(annotation):
    if typing.get_origin(annotation) is typing.Literal:
        return typing.get_args(annotation)
    return [value for argument in typing.get_args(annotation) for value in _literals(argument)]


def _commands(command, path):
    yield f"command {path}"
    arguments = [parameter for parameter in command.params if isinstance(parameter, click.Argument)]
    for position, argument in enumerate(arguments):
        yield f"command {path} argument {position} {argument.name}"
    for option in command.params:
        shared = command is not main and option.name in ("redis", "realm", "json")
        if isinstance(option, click.Option) and not shared:
            yield from (f"command {path} {flag}" for flag in option.opts + option.secondary_opts)
            yield from [f"command {path} ${option.envvar}"] if option.envvar else []
    if isinstance(command, click.Group):
        context = click.Context(command)
        for name in command.list_commands(context):
            yield from _commands(command.get_command(context, name), f"{path} {name}")


def _routes():
    spec = create_app(matchmaker.AsyncClient(fakeredis.FakeAsyncRedis())).openapi()
    for path, methods in spec["paths"].items():
        for method, operation in methods.items():
            route = f"route {method.upper()} {path}"
            yield route
            yield from (
                f"{route} {p['in']} {p['name']}" for p in operation.get("parameters", []) if p["in"] != "path"
            )
            for part, described in (
                ("body", operation.get("requestBody", {})),
                ("reply", operation["responses"].get("200", {})),
            ):
                schema = described.get("content", {}).get("application/json", {}).get("schema", {})
                named = spec["components"]["schemas"].get(schema.get("$ref", "").rpartition("/")[2], {})
                # The library's models are pinned field by field above.
                if named.get("title") in matchmaker.__all__:
                    yield f"{route} {part} is {named['title']}"
                else:
                    yield from (f"{route} {part} has {field}" for field in named.get("properties", ()))


def _events():
    client, _, _ = play(fakeredis.FakeRedis(server=fakeredis.FakeServer()))
    play_on(client)
    for event in events(client):
        yield from (f"event v{event.v} {event.type} {field}" for field in event.data)
