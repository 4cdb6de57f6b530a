"""The OpenAPI document as a page, with no scripts and no outside requests."""

import json
from collections.abc import Iterator
from html import escape
from typing import Any

from fastapi import APIRouter, Request
from fastapi.responses import HTMLResponse

router = APIRouter(include_in_schema=False)

_HEAD = """<!doctype html><html lang="en"><meta charset="utf-8"><title>Matchmaker API</title>
<meta name="viewport" content="width=device-width"><meta name="color-scheme" content="light dark">
<style>body{font:16px/1.5 system-ui;max-width:54rem;margin:2rem auto;padding:0 1rem}
h3{font:600 1rem ui-monospace,monospace;margin:1.5rem 0 0;padding-top:1rem;border-top:1px solid #8884}
p,ul{margin:.3rem 0}</style><h1>Matchmaker API</h1>
<p>Send JSON, and <code>Authorization: Bearer KEY</code> if keys are set. A refusal is a
<a href="#Problem">Problem</a>. Client generators take <a href="openapi.json">openapi.json</a>.</p>"""
_POLICY = {"content-security-policy": "default-src 'none'; style-src 'unsafe-inline'"}


@router.get("/docs")
async def docs(request: Request) -> HTMLResponse:
    return HTMLResponse("\n".join(_page(request.app.openapi())), headers=_POLICY)


def _page(document: dict[str, Any]) -> Iterator[str]:
    yield _HEAD + "<h2>Routes</h2>"
    for path, methods in document["paths"].items():
        for method, route in methods.items():
            facts = [
                *[f"role: {' or '.join(need['key'])}" for need in route.get("security", [])],
                *[_field(p["name"], p["schema"]) for p in route.get("parameters", []) if p["in"] != "path"],
                *_contents("body", route.get("requestBody", {})),
                *_contents("reply", route["responses"].get("200", {})),
            ]
            yield _entry(route["operationId"], f"{method.upper()} {path}", route, facts)
    yield "<h2>Models</h2><p>Fields in bold are required.</p>"
    for name, model in document["components"]["schemas"].items():
        fields = model.get("properties", {}).items()
        required = model.get("required", ())
        yield _entry(name, name, model, [_field(key, kind, key in required) for key, kind in fields])


def _entry(anchor: str, title: str, described: dict[str, Any], facts: list[str]) -> str:
    words = escape(described.get("description", "")).split("`")
    text = "".join(f"<code>{part}</code>" if number % 2 else part for number, part in enumerate(words))
    items = "".join(f"<li>{fact}</li>" for fact in facts)
    return f'<h3 id="{escape(anchor)}">{escape(title)}</h3><p>{text}</p><ul>{items}</ul>'


def _contents(label: str, message: dict[str, Any]) -> Iterator[str]:
    for media_type, content in message.get("content", {}).items():
        yield f"{label}: {_kind(content['schema']) if 'schema' in content else media_type}"


def _field(name: str, schema: dict[str, Any], bold: bool = False) -> str:
    shown = f"<b>{escape(name)}</b>" if bold else escape(name)
    default = f" = {escape(json.dumps(schema['default']))}" if "default" in schema else ""
    return f"<code>{shown}</code>: {_kind(schema)}{default}"


def _kind(schema: dict[str, Any]) -> str:
    match schema:
        case {"$ref": reference}:
            name = escape(reference.rpartition("/")[2])
            return f'<a href="#{name}">{name}</a>'
        case {"anyOf": choices}:
            return " | ".join(map(_kind, choices))
        case {"enum": values}:
            return escape(" | ".join(map(json.dumps, values)))
        case {"const": value}:
            return escape(json.dumps(value))
        case {"items": item}:
            return f"[{_kind(item)}]"
        case {"additionalProperties": dict(value)}:
            return f"{{string: {_kind(value)}}}"
        case {"patternProperties": patterns}:
            return f"{{string: {' | '.join(map(_kind, patterns.values()))}}}"
    return escape(schema.get("type", "any"))
