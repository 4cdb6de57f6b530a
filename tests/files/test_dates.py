from datetime import UTC, datetime

import pytest

from matchmaker.files.dates import Dates


@pytest.mark.parametrize(
    ("time", "hour"),
    [("10:00", 10), ("10:00 GMT", 10), ("10:00 +0300", 7), ("10:00 UTC+3", 7), ("10:00 GMT-0500 (EST)", 15)],
)
def test_a_zone_is_read_as_people_mean_it(time, hour):
    assert Dates([]).ms(f"1 Mar 2024 {time}") == datetime(2024, 3, 1, hour, tzinfo=UTC).timestamp() * 1000


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("1 Mar 2024 10:00 EST", "unclear time zone"),
        ("1 Mar 2024 10:00 +9900", "unclear time zone"),
        ("1h" + "9" * 35 + ".1h11,,51h1", "not a whole date"),
    ],
)
def test_what_is_no_clear_date_is_refused_with_its_cause(text, cause):
    with pytest.raises(ValueError, match=cause):
        Dates([]).ms(text)
