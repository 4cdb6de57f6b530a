from tests.http.serving import CONFIG


def test_a_result_is_reported_by_team_name_with_scores_and_then_corrected(api, backend):
    backend.apply(CONFIG | {"ratings": {"r": {}}, "queues": {"q": {"rating": "r"}}}, force=True)
    path = f"/v1/matches/{backend.create_match('q', [['a'], ['b']], rated=True).id}"
    assert "not scores" in api.post(f"{path}/report", json={"ranks": [13, 7]}).json()["message"]
    body = {"ranks": {"blue": 1, "orange": 2}, "scores": {"a": 13, "b": 7.5}, "stats": {"a": [None]}}
    assert api.post(f"{path}/report", json=body).json()["result"]["ranks"] == [1, 2]
    result = api.post(f"{path}/correct", json={"ranks": [2, 1], "by": "mod", "reason": "typo"}).json()[
        "result"
    ]
    assert (result["ranks"], result["scores"], result["stats"]) == ([2, 1], body["scores"], body["stats"])
    assert backend.get_rating("r", "a").rating == 1484
