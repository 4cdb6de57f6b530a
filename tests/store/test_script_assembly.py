"""Scripts as Redis gets them."""

import pytest
import redis as redis_py

from matchmaker.store.redis.scripts import script, script_names, with_constants_inlined

HEAD = "local LIMIT, SEP = -3, ', '\nlocal min = math.min\nlocal count = 0\n"


@pytest.mark.parametrize(
    "body",
    [
        "return {1 - LIMIT, LIMIT ^ 2, SEP:rep(2), min(LIMIT, count)}",
        "count = count + 1 return count",
        "local t = {min = 1, LIMIT = LIMIT} t.SEP = 5 return {t.min, t.LIMIT, t.SEP}",
        "return {'min LIMIT', \"it's SEP\", 'a\\'LIMIT', 'x'..SEP} -- it's LIMIT",
    ],
)
def test_inlining_constants_keeps_the_meaning(redis, body):
    inlined = with_constants_inlined(HEAD + body)
    assert "local LIMIT" not in inlined
    assert redis.eval(inlined, 0) == redis.eval(HEAD + body, 0)


@pytest.mark.parametrize(
    "body", ["do local LIMIT = 4 return LIMIT end", "local function f(min) return min end"]
)
def test_a_local_that_hides_a_constant_is_refused(redis_url, body):
    with pytest.raises(redis_py.ResponseError, match="compiling"):
        redis_py.Redis.from_url(redis_url).eval(with_constants_inlined(HEAD + body), 0)


def test_every_script_compiles(redis_url):
    connection = redis_py.Redis.from_url(redis_url)
    for name in script_names():
        assert connection.script_load(script(name).source) == script(name).sha.decode()
