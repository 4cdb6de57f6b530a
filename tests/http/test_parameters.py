from typing import Annotated

from fastapi import APIRouter, Depends, Query


def test_a_misspelt_dry_run_applies_nothing(api, backend):
    before = backend.get_config()
    response = api.put("/v1/config?dryRun=true", json={"queues": {"other": {}}})
    assert response.status_code == 422
    assert "'dryRun' is an unknown parameter; the route takes dry_run" in response.json()["message"]
    assert api.put("/v1/config?dry_run=true", json={"queues": {"other": {}}}).status_code == 200
    assert backend.get_config() == before


def test_a_released_route_goes_on_ignoring_unknown_parameters(api):
    for path in ("/v1/status", "/v1/config", "/v1/matches", "/healthz", "/"):
        assert api.get(path, params={"cache_buster": 1}).status_code == 200


def test_a_new_route_takes_only_what_it_and_its_dependencies_declare(api):
    router = APIRouter()

    def paging(limit: int = 1): ...

    @router.get("/v1/novelties/{name}", dependencies=[Depends(paging)])
    def novelty(name: str, kind: Annotated[str, Query(alias="type")] = ""): ...

    api.app.include_router(router)
    assert api.get("/v1/novelties/x?type=a&limit=2").status_code == 200
    for query in ("kind=a", "name=x", "type=a&Limit=2", "flag"):
        assert api.get(f"/v1/novelties/x?{query}").status_code == 422
