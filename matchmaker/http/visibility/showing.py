"""Applies the allow-list. A listed field that is hidden is left empty, so that a reply keeps its shape."""

from collections.abc import Callable, Iterator
from functools import cache
from typing import Any, get_args, get_origin

from pydantic import BaseModel

from matchmaker.http.visibility import allowed, in_part
from matchmaker.http.visibility.allowed import Audience
from matchmaker.http.visibility.viewers import Viewer
from matchmaker.models.matches import Match, TimelineEntry
from matchmaker.models.realm import Event

_PLAYED = ("ready", "finished")
# The keys of events' data that hold models, as plain tables.
_LISTS_OF = {"changes": "RatingChange", "arenas": "Arena"}
_NO_ONE = Audience(0)

_Reader = Callable[[Any, Viewer], Any]


def shown(value: Any, viewer: Viewer) -> Any:
    """What the viewer may see of a reply, for `to_json`. A model that needs no change is left as it is."""
    if viewer.admin:
        return value
    if isinstance(value, BaseModel):
        return value if _sees_whole(type(value), viewer.audience) else _model(value, viewer)
    if isinstance(value, list | tuple):
        return [shown(one, viewer) for one in value]
    if isinstance(value, dict):
        return {name: shown(one, viewer) for name, one in value.items()}
    return value


def may_be_absent(model: str) -> list[str]:
    """Numbers and tables have no empty value, so they are left out for players who may not see them."""
    return [name for name, audience in _audiences(model).items() if Audience.PLAYER_UNDER_REVEAL in audience]


def models_in(annotation: Any) -> Iterator[type[BaseModel]]:
    if get_origin(annotation) is None and isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
    for argument in get_args(annotation):
        yield from models_in(argument)


def fields_of(model: type[BaseModel]) -> dict[str, Any]:
    """The type of each field that the model's JSON has."""
    plain = {name: field.annotation for name, field in model.model_fields.items() if not field.exclude}
    return plain | {name: field.return_type for name, field in model.model_computed_fields.items()}


def _model(model: BaseModel, viewer: Viewer) -> dict[str, Any]:
    if isinstance(model, Event):
        return dict(model) | {"data": _event_data(model, viewer)}
    if viewer.player_id:
        viewer = _player_within(model, viewer)
    fields = {name: read(model, viewer) for name, read in _plan(type(model), viewer.audience).items()}
    return fields | in_part.head_count(model) if viewer.player_id and isinstance(model, Match) else fields


def _player_within(model: BaseModel, viewer: Viewer) -> Viewer:
    if isinstance(model, Match) and model.status in _PLAYED:
        viewer = viewer.also(Audience.PLAYER_IN_GAME)
        return viewer.also(Audience.PLAYER_UNDER_REVEAL) if viewer.reveals(model.queue) else viewer
    owner = allowed.OWNERS.get(type(model).__name__)
    return viewer.also(Audience.OWNER) if owner and getattr(model, owner) == viewer.player_id else viewer


def _event_data(event: Event, viewer: Viewer) -> Any:
    if viewer.player_id and event.type.startswith("lobby.") and "player_id" in event.data:
        # Only members hear of a lobby, and they know each other.
        return _data(event.data, viewer) | {"player_id": event.data["player_id"]}
    if not (event.type.startswith("match.") and "teams" in event.data):
        own_party = viewer.player_id and event.type.startswith("ticket.")
        party = {"player_ids": event.data["player_ids"]} if own_party else {}
        return _data(event.data, viewer) | party
    return shown(Match.model_validate(event.data), viewer)


def _data(data: dict[str, Any], viewer: Viewer, model: str | None = None) -> dict[str, Any]:
    audiences, fields = _audiences(model), {}
    for name, value in data.items():
        if audiences.get(name, _NO_ONE) & viewer.audience:
            if name in _LISTS_OF and isinstance(value, list):
                value = [
                    _data(one, viewer, _LISTS_OF[name]) if isinstance(one, dict) else one for one in value
                ]
            fields[name] = value
        elif of_value := in_part.OF_VALUE.get(name):
            fields[name] = of_value(value, viewer)
    return fields


@cache
def _audiences(model: str | None) -> dict[str, Audience]:
    """Of a model's fields, or with None of events' data."""
    rows = allowed.EVENT_DATA if model is None else allowed.FIELDS.get(model, {})
    return {name: audience for audience, names in rows.items() for name in names.split()}


@cache
def _plan(model: type[BaseModel], audience: Audience) -> dict[str, _Reader]:
    audiences = _audiences(model.__name__)
    readers = {
        name: _whole(name, annotation) if audiences[name] & audience else _hidden(model, name)
        for name, annotation in fields_of(model).items()
        if name in audiences
    }
    return {name: read for name, read in readers.items() if read}


def _whole(name: str, annotation: Any) -> _Reader:
    if any(models_in(annotation)):
        return lambda model, viewer: shown(getattr(model, name), viewer)
    return lambda model, viewer: getattr(model, name)


def _hidden(kind: type[BaseModel], name: str) -> _Reader | None:
    """What stands in for a listed field that may not be seen, if anything does."""
    if of_model := in_part.OF_MODEL.get((kind.__name__, name)):
        return lambda model, viewer: of_model(model)
    if of_value := in_part.OF_VALUE.get(name):
        return lambda model, viewer: of_value(getattr(model, name), viewer)
    if (kind, name) == (TimelineEntry, "detail"):
        return lambda model, viewer: _data(model.detail, viewer)
    if (field := kind.model_fields.get(name)) is None:
        return None
    if not field.is_required():
        empty = field.get_default(call_default_factory=True)
    elif (plain := get_origin(field.annotation) or field.annotation) in (list, dict, str):
        empty = plain()
    else:
        return None
    return lambda model, viewer: empty


@cache
def _sees_whole(model: type[BaseModel], audience: Audience, within: tuple[type, ...] = ()) -> bool:
    if model in within or allowed.WHOLE.get(model.__name__, _NO_ONE) & audience:
        return True
    audiences = _audiences(model.__name__)
    return not issubclass(model, Event) and all(
        audiences.get(name, _NO_ONE) & audience
        and all(_sees_whole(inner, audience, (*within, model)) for inner in models_in(annotation))
        for name, annotation in fields_of(model).items()
    )
