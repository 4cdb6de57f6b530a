import re
from typing import Annotated

from fastapi import APIRouter, Depends, Query


def test_a_misspelt_dry_run_applies_nothing(api, backend):
    before = backend.get_config()
    response = api.put("/v1/config?dryRun=true", json={"queues": {"other": {}}})
    assert response.status_code == 422
    assert "'dryRun' is an unknown parameter; the route takes dry_run" in response.json()["message"]
    assert api.put("/v1/config?dry_run=true", json={"queues": {"other": {}}}).status_code == 200
    assert backend.get_config() == before


def test_every_route_refuses_a_parameter_that_it_does_not_know(api):
    paths = api.app.openapi()["paths"]
    assert len(paths) > 50
    for path, methods in paths.items():
        for method in methods:
            response = api.request(method, re.sub(r"{\w+}", "x", path), params={"novel": "true"})
            assert "'novel' is an unknown parameter" in response.text, (method, path)
            assert response.status_code == 422


def test_a_route_without_a_dry_run_does_nothing_when_asked_for_one(api, backend):
    backend.import_ratings("ranked", [{"player_id": "ann", "rating": 1600}])
    assert api.delete("/v1/boards/ranked/ratings/ann?dry_run=true").status_code == 422
    assert backend.get_rating("ranked", "ann").rating == 1600


def test_a_route_takes_only_what_it_and_its_dependencies_declare(api):
    router = APIRouter()

    def paging(limit: int = 1): ...

    @router.get("/v1/novelties/{name}", dependencies=[Depends(paging)])
    def novelty(name: str, kind: Annotated[str, Query(alias="type")] = ""): ...

    api.app.include_router(router)
    assert api.get("/v1/novelties/x?type=a&limit=2").status_code == 200
    for query in ("kind=a", "name=x", "type=a&Limit=2", "flag"):
        assert api.get(f"/v1/novelties/x?{query}").status_code == 422
