"""Adds to FastAPI's document what it cannot see: examples, refusals and the events' types."""

from typing import Any

from fastapi import FastAPI

from matchmaker.http.keys import holders_of
from matchmaker.http.openapi.events import event_schemas
from matchmaker.http.openapi.generators import respell
from matchmaker.http.openapi.webhooks import add_webhook
from matchmaker.http.players.door import OPENED, OPENED_TO_MEMBERS
from matchmaker.http.problems import STATUSES, Problem
from matchmaker.http.routing import NOTES
from matchmaker.http.visibility.in_part import HEAD_COUNT
from matchmaker.http.visibility.showing import may_be_absent
from matchmaker.schemas.plain import make_plain

_REFERENCE = "#/components/schemas/{model}"
_INTRODUCTION = """\
Submit tickets, follow them to a match, and report its result. Bodies are JSON, and times are seconds \
since the Unix epoch. A refusal is a `Problem`: branch on its `code`.

Each route lists the roles whose keys may call it. If the server has no keys, local callers need none."""
# A refusal has only the fields of its kind, and an event leaves out the empty fields of a rating's change.
_SENT_IN_PART = ("Problem", "RatingChange")
_LOOKED_UP = {"ticket_id": "ticket", "match_id": "match", "lobby_id": "lobby", "board": "board"}
_PLAYER_TOKEN = {
    "type": "http",
    "scheme": "bearer",
    "description": "It opens a few routes of one ticket or lobby to one player's own client.",
}
_TOKEN_IN_QUERY = {
    "name": "token",
    "in": "query",
    "description": "A player token, for an `EventSource`, which cannot send a header.",
    "schema": {"type": "string"},
}


class DescribedApp(FastAPI):
    def openapi(self) -> dict[str, Any]:
        if not self.openapi_schema:
            _complete(super().openapi())
        return super().openapi()


def _complete(document: dict[str, Any]) -> None:
    document["info"]["description"] = _INTRODUCTION
    document["components"]["securitySchemes"]["player_token"] = _PLAYER_TOKEN
    models = document["components"]["schemas"]
    for unused in ("HTTPValidationError", "ValidationError"):
        models.pop(unused, None)
    models.setdefault("Problem", Problem.model_json_schema())
    for name, model in models.items():
        _require_what_is_always_sent(name, model)
    for name, model in event_schemas(_REFERENCE).items():
        models[name] = model if name == "Event" else models.get(name, model)
    models["Match"]["properties"] |= {
        name: {"type": "integer", "description": meaning} for name, meaning in HEAD_COUNT.items()
    }
    add_webhook(document, _REFERENCE)
    make_plain(models)
    for methods in document["paths"].values():
        for route in methods.values():
            _complete_route(route, route.pop(NOTES, {}))
    for base, opened in (("/v1/tickets/{ticket_id}", OPENED), ("/v1/lobbies/{lobby_id}", OPENED_TO_MEMBERS)):
        for action, method in opened.items():
            _open_to_players(document["paths"][base + action][method.lower()], action)
    respell(document)


def _require_what_is_always_sent(name: str, model: dict[str, Any]) -> None:
    """A reply has all of its fields. Models that callers write are those that refuse unknown keys."""
    if "properties" in model and model.get("additionalProperties", True) and name not in _SENT_IN_PART:
        model["required"] = [field for field in model["properties"] if field not in may_be_absent(name)]


def _complete_route(route: dict[str, Any], notes: dict[str, Any]) -> None:
    route["summary"] = route["operationId"].replace("_", " ").capitalize()
    if "security" in route:
        # Swagger UI shows a bearer scheme's roles nowhere.
        roles = holders_of(role for needed in route["security"] for role in needed.get("key", ()))
        route["description"] = f"{route.get('description', '')}\n\nRoles: {', '.join(roles)}.".lstrip()
    if "tags" in route:
        # A generator writes the route's code once for each tag.
        route["tags"] = route["tags"][-1:]
    if notes.get("example") is not None:
        route["requestBody"]["content"]["application/json"]["example"] = notes["example"]
    responses = route["responses"] = {s: reply for s, reply in route["responses"].items() if s < "400"}
    for code, cause in (_usual_refusals(route) | notes.get("refusals", {})).items():
        _add_refusal(responses, code, cause)


def _usual_refusals(route: dict[str, Any]) -> dict[str, str]:
    if "security" not in route:
        return {}
    looked_up = [_LOOKED_UP[one["name"]] for one in route.get("parameters", ()) if _is_looked_up(one)]
    return {
        **({"not_found": f"there is no such {looked_up[0]}"} if looked_up else {}),
        "unauthorized": "there is no valid key",
        "forbidden": "the key has none of the route's roles",
        **({"too_large": "the body is over 1 MiB"} if "requestBody" in route else {}),
        "invalid": "an argument is malformed or past a limit, or names nothing in the configuration",
        "unavailable": "Redis is away or refuses; the call may have taken effect",
    }


def _is_looked_up(parameter: dict[str, Any]) -> bool:
    return parameter["in"] == "path" and parameter["name"] in _LOOKED_UP


def _add_refusal(responses: dict[str, Any], code: str, cause: str) -> None:
    content = {"application/json": {"schema": {"$ref": _REFERENCE.format(model="Problem")}}}
    response = responses.setdefault(str(STATUSES[code]), {"description": "", "content": content})
    response["description"] = f"{response['description']} `{code}`: {cause}.".lstrip()


def _open_to_players(route: dict[str, Any], action: str) -> None:
    route["security"].append({"player_token": []})
    route["description"] += " A player's token opens it too."
    _add_refusal(route["responses"], "rate_limited", "a player token calls too often")
    if action == "/events":
        route["parameters"].append(_TOKEN_IN_QUERY)
