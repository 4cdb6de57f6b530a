"""The call that workers make to a game server, which no route of ours describes."""

from datetime import datetime
from typing import Any, Literal

from pydantic import BaseModel, Field

from matchmaker.models.matches import Match

_HEADERS = {
    "webhook-id": "The same in a repeat, which must not start a second game.",
    "webhook-timestamp": "When this try was sent, in seconds since the Unix epoch.",
    "webhook-signature": "As Standard Webhooks specifies.",
}


class Webhook(BaseModel):
    """What a worker posts to a game server."""

    type: Literal["match.start", "match.abort"] = Field(description="Start a game, or stop its server.")
    timestamp: datetime = Field(description="When the match was made, or ended. A repeat has the same.")
    data: Match = Field(description="The match.")


def add_webhook(document: dict[str, Any], reference: str) -> None:
    schema = Webhook.model_json_schema(ref_template=reference)
    del schema["$defs"]
    document["components"]["schemas"]["Webhook"] = schema
    call = {
        "operationId": "receive_match",
        "tags": ["webhooks"],
        "summary": "Start or abort a match",
        "description": "Your game server takes this call, at the URL in `matchmaker worker --game-server`.",
        "parameters": [
            {
                "name": name,
                "in": "header",
                "required": True,
                "description": text,
                "schema": {"type": "string"},
            }
            for name, text in _HEADERS.items()
        ],
        "requestBody": {"required": True, **_json({"$ref": reference.format(model="Webhook")})},
        "responses": {
            "200": {"description": "A start's assignment.", **_json({"type": "object"})},
            "202": {"description": "You will call `assign` or `fail_placement` later."},
        },
    }
    document["webhooks"] = {"match": {"post": call}}


def _json(schema: dict[str, Any]) -> dict[str, Any]:
    return {"content": {"application/json": {"schema": schema}}}
