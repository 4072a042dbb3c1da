"""Times from any zones fall on one time line."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression

from leaklab import ForwardFolds, audit
from tests.package.surveys import independent, study_of

ZONES = ["UTC", "Pacific/Auckland", "America/St_Johns", "Asia/Kolkata"]
FORMS = {
    "objects": lambda time: time.to_pydatetime(),
    "ISO": lambda time: time.isoformat(timespec="milliseconds").replace("+00:00", "Z"),
    "no colon": lambda time: time.strftime("%Y-%m-%d %H:%M %z"),
    "mail": lambda time: time.strftime("%a, %d %b %Y %H:%M:%S %z"),
}


def hourly(count, form):
    """In the order of time."""
    times = pd.date_range("2024-01-01", periods=count, freq="h", tz="UTC")
    return pd.Series([FORMS[form](t.tz_convert(ZONES[at % 4])) for at, t in enumerate(times)])


@pytest.mark.parametrize("form", FORMS)
def test_no_forward_fold_trains_on_the_future(form):
    times = hourly(240, form)
    splits = list(ForwardFolds(3, horizon="1 day").split(times, groups=times))
    assert [(train.max(), test.min(), len(test)) for train, test in splits] == [
        (start - 1, start, 24) for start in (168, 192, 216)
    ]


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("hours", [100, 400])
def test_no_fold_of_an_audit_trains_on_the_future(form, hours):
    table = independent(rows=hours).assign(when=hourly(hours, form))
    report = audit(table, "y", time="when", model=LinearRegression())
    assert report.folds["fold_time"].is_monotonic_increasing
    assert "those of UTC" in " ".join(report.left_out)


@pytest.mark.parametrize("as_text", [False, True])
@pytest.mark.parametrize("start", ["2024-04-05", "2024-09-27"])
def test_one_zone_keeps_its_days_and_its_order_when_the_clocks_change(start, as_text):
    times = pd.Series(pd.date_range(start, periods=300, freq="20min", tz="Pacific/Auckland"))
    given = times.astype(str) if as_text else times
    days = ForwardFolds().times(None, given)[0].astype("datetime64[D]")
    assert days.tolist() == times.dt.date.tolist()
    study = study_of(independent(rows=300).assign(when=given), "y", time="when")
    assert (np.diff(study.times[study.rows.argsort()]) > 0).all()


@pytest.mark.parametrize("ends", [("EST", "JST", "JST"), ("+13:00", "-08:00", "")])
def test_zones_that_cannot_be_placed_are_refused(ends):
    times = [
        f"2024-01-{1 + at // 3:02} {23 - 11 * (at // 3 % 2)}:00 {ends[at % 3]}".strip()
        for at in range(60)
    ]
    with pytest.raises(ValueError, match="its offset from UTC"):
        list(ForwardFolds().split(times, groups=times))


def test_summer_time_by_name_is_the_same_zone():
    times = ["2024-01-01 00:30 CET", "2024-07-01 00:30 CEST"]
    assert np.diff(ForwardFolds().times(None, times)[0]) == 182
