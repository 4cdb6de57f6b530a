from tests.http.serving import CONFIG


def test_a_board_is_edited_read_and_carried_over(api, backend):
    backend.apply(CONFIG | {"ratings": {"ranked": {}, "next": {"tiers": {"gold": 1600}}}})
    rows = [
        {"player_id": name, "rating": 1800 - 200 * n, "xp": 5} for n, name in enumerate(["a/1", "b", "c"])
    ]
    assert api.post("/v1/boards/ranked/ratings?by=ops&reason=move", json=rows).json() == {"imported": 3}
    why = {"by": "mod", "reason": "refund"}
    adjusted = api.post("/v1/boards/ranked/ratings/a%2F1/adjust", json={"delta": 300, **why}).json()
    assert (adjusted["rating"], adjusted["xp"]) == (2100, 5)
    for query, expected in [("around=c&limit=2", ["b", "c"]), ("players=c&players=a/1", ["a/1", "c"])]:
        assert [
            row["player_id"] for row in api.get(f"/v1/boards/ranked/leaderboard?{query}").json()
        ] == expected
    assert api.post("/v1/boards/ranked/start_season", json={"new": "next", "keep": 2}).status_code == 422
    assert api.post("/v1/boards/ranked/start_season", json={"new": "next"}).json()["players"] == 3
    assert [row["tier"] for row in api.get("/v1/boards/next/leaderboard").json()] == ["gold", "gold", None]
    trail = [(row["action"], row["by"]) for row in api.get("/v1/audit_trail").json()]
    assert trail == [("import_ratings", "ops"), ("adjust_rating", "mod"), ("start_season", "")]
