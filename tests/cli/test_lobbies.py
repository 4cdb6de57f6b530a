def test_a_lobby_is_driven_by_its_code(client, run):
    client.apply({"ratings": {"ranked": {}}, "queues": {"q": {"team_size": 2, "rating_from": "skill"}}})
    (lobby,) = run("lobby create ann -40 --public --attribute skill=7 --json").rows
    code = lobby["code"].lower()
    run(f"lobby join {code} 'b\x1b[2Job' --role tank", code=1)
    run(f"lobby join {code} bob --role tank")
    assert "2 of 16" in run("lobby list --attribute skill=7").output
    assert "0 listed" in run("lobby list --attribute skill=8").output
    assert "wait for 'bob'" in run(f"lobby queue {code}", code=1).output
    run(f"lobby ready {code} bob")
    (ticket,) = run(f"lobby queue {lobby['id']} --json").rows
    assert client.list_tickets("q")[0].rating == 7
    assert f"{ticket['id']} in q: waiting" in run(f"lobby show {code}").output
    assert "lobby_changed" in run(f"lobby ready {code} ann --not").output
    run(f"lobby member {code} bob --team orange")
    assert "Team orange  bob" in run(f"lobby start {code}").output
    assert run(f"lobby token {code} bob -q q").output.startswith("mmp_")
    assert run(f"lobby update {code} --leader bob --lock --json").rows[0]["locked"]
    assert [one["id"] for one in run(f"lobby remove {code} ann --ban --json").rows[0]["members"]] == ["bob"]
    run(f"lobby close {code} --by olga --reason spam")
    assert client.audit_trail()[-1].action == "close_lobby"
    assert "not_found" in run(f"lobby leave {code} bob", code=1).output
