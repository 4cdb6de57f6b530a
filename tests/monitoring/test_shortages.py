"""What an operator sees while players wait for game servers."""

from click.testing import CliRunner

from matchmaker import Client
from matchmaker.cli import main
from matchmaker.store.matches.placement import Answer
from tests.builders import solo
from tests.http.serving import serving
from tests.monitoring.test_metrics import scrape


def test_the_command_the_api_and_the_metric_name_the_region_that_is_short(redis_url):
    client = Client(redis_url)
    client.apply({"queues": {"q": {}}, "delivery": {}})
    client.submit_many([solo(name, region="eu") for name in "abc"])
    (attempt,) = client.internal.begin_attempts(client.internal.lease_placements(1, 5))
    client.internal.end_attempts([Answer(attempt, error="full", retry_after=50)])

    for command in (["status"], ["explain", "c"]):
        shown = CliRunner(env={"MATCHMAKER_REDIS_URL": redis_url}).invoke(main, command).output
        assert "waiting for game servers in eu" in " ".join(shown.split())
    with serving(redis_url) as http:
        (shortage,) = http.get("/v1/status").json()["waiting_for_game_servers"]
        metrics = scrape(http)
    assert (shortage["cause"], shortage["queue"], shortage["region"]) == ("failing", "q", "eu")
    assert [metrics["waiting_for_game_servers", "q", region] for region in ("eu", "")] == [1, 0]
