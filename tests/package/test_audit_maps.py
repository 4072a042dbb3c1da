import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression

from leaklab import audit
from leaklab.reporting.layout import sections, shown
from tests.package.surveys import study_of

XY = ["east", "north"]


def cells(rows, seed):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(rng.uniform(0, 9000, (rows, 2)), columns=XY)
    return table.assign(
        temp=rng.normal(12, 3, rows),
        rain=rng.normal(900, 200, rows),
        soil=rng.choice(["clay", "sand"], rows),
    )


SITES, MAP = cells(200, 0).assign(y=lambda table: np.sin(table["temp"])), cells(2000, 1)


def mapped(places, sites=SITES, **options):
    return audit(sites, "y", coords=XY, predict_at=places, model=LinearRegression(), **options)


def outside(report):
    return [finding for finding in report.findings if finding.kind == "extrapolation"]


def test_a_map_like_the_sites_gets_a_note_and_a_warmer_one_a_finding():
    like, warmer = mapped(MAP), mapped(MAP.eval("temp = temp + 15"))
    assert 0 < like.share_outside < 0.15 and not outside(like)
    assert f"{like.share_outside:.0%} lie outside" in " ".join(like.notes)
    [finding] = outside(warmer)
    assert warmer.share_outside > 0.9 and finding.columns == ["temp"]
    assert warmer.to_dict()["share_outside"] == round(warmer.share_outside, 4)
    assert f"{warmer.share_outside:.0%} lay outside" in warmer.methods


def test_many_idle_predictors_do_not_hide_a_shift_in_one():
    def padded(table):
        noise = np.random.default_rng(len(table)).normal(size=(len(table), 150))
        return table.join(pd.DataFrame(noise).add_prefix("noise"))

    report = mapped(padded(MAP.eval("temp = temp + 9")), padded(SITES))
    assert report.share_outside < 0.2 and outside(report)[0].columns == ["temp"]


def test_a_map_as_people_save_it_gives_the_same_share(tmp_path):
    typed = MAP.assign(soil=MAP["soil"].str.title()).rename(columns=str.upper)[::-1]
    typed.to_csv(tmp_path / "map.csv", sep=";", decimal=",", index=False)
    assert mapped(tmp_path / "map.csv").share_outside == mapped(MAP).share_outside


def test_a_predictor_is_known_by_its_words():
    sites = SITES.rename(columns={"temp": "mean.temp"})
    places = MAP.rename(columns={"temp": "Mean Temp"})
    assert mapped(places, sites).extrapolation.predictors == ["mean.temp", "rain", "soil"]


def test_numbered_classes_match_however_they_are_stored():
    sites = SITES.assign(soil=np.where(SITES["soil"] == "clay", 11, 42))
    places = MAP.assign(soil=np.where(MAP["soil"] == "clay", 11.0, 42.0))
    assert mapped(places, sites, categorical="soil").share_outside == mapped(MAP).share_outside


def test_a_soil_that_was_never_sampled_is_outside():
    [finding] = outside(mapped(MAP.assign(soil=MAP["soil"].mask(MAP["east"] > 4500, "peat"))))
    assert finding.columns == ["soil"]


@pytest.mark.parametrize(
    ("places", "note", "has_share"),
    [
        (MAP[XY], "give its predictors as well", False),
        (MAP.drop(columns="rain"), "on only 2 of your 3 predictors", True),
        (MAP.assign(rain="wet"), "'rain' could not be compared", False),
        (MAP.assign(rain=MAP["rain"].mask(MAP.index == 7, "#DIV/0!")), "#DIV/0!", False),
        (
            MAP.assign(rain=MAP["rain"].mask(MAP.index < 500, -9999)),
            "25.0% of places with a gap",
            True,
        ),
        (MAP.assign(rain=np.nan), "needs places with a value", False),
    ],
)
def test_the_report_says_what_it_could_not_compare(places, note, has_share):
    report = mapped(places)
    assert note in " ".join(report.notes) and not outside(report)
    assert (report.share_outside is not None) == has_share == ("applicability" in report.methods)


def test_a_map_too_large_to_read_is_refused_with_what_to_do():
    wide = pd.DataFrame(np.zeros((600_000, 21), np.int8)).rename(columns=dict(enumerate(XY)))
    with pytest.raises(ValueError, match=r"places to predict.*a random 10,000 of the places"):
        mapped(wide)


@pytest.mark.parametrize("factor", [1000, 0.001])
def test_a_map_in_other_units_than_the_sites_is_refused(factor):
    def projected(table, by=1):
        return table.assign(east=(table["east"] + 5e5) * by, north=(table["north"] + 4e6) * by)

    with pytest.raises(ValueError, match="metres and the other in km"):
        mapped(projected(MAP, factor), projected(SITES))


def test_the_methods_admit_a_map_beyond_the_folds_reach_and_the_sampled_values():
    far = mapped(MAP.eval("east = east + 60000").eval("temp = temp + 9")).methods
    assert "still lay much further" in far and "temp was beyond the sampled values" in far
    assert "still lay" not in mapped(MAP).methods and "beyond" not in mapped(MAP).methods


def test_background_points_are_said_to_count_as_training_rows():
    records = SITES.assign(y=SITES["temp"] > 14)
    report = audit(records, "y", coords=XY, predict_at=MAP, background=True)
    assert "background points count as training rows" in " ".join(report.notes)
    assert "background points among the training rows" in report.methods


@pytest.mark.parametrize("code", [-9999, -3.4e38, -32768, 255, 65535])
def test_a_no_data_code_is_no_new_class_of_soil(code):
    sites = SITES.assign(soil=np.where(SITES["soil"] == "clay", 11, 42))
    places = MAP.assign(soil=np.select([MAP.index < 600, MAP["soil"] == "clay"], [code, 11], 42))
    report = mapped(places, sites, categorical="soil")
    assert not outside(report) and "30.0% of places with a gap" in " ".join(report.notes)


@pytest.mark.parametrize(
    ("lon", "lat"),
    [(np.linspace(-170, 170, 200), 90), ([0, 77.7], -90), ([180, -180], 12), ([-0.1, 359.9], 51)],
)
def test_one_place_under_several_longitudes_is_one_place(lon, lat):
    sites = SITES.drop(columns=XY).assign(lon=np.resize(lon, 200), lat=lat)
    with pytest.raises(ValueError, match="Every row has the same coordinates"):
        audit(sites, "y", coords=["lon", "lat"])


def with_cover(table, top=100):
    return table.assign(cover=np.random.default_rng(0).integers(top + 1, size=len(table)) * 1.0)


@pytest.mark.parametrize(
    "code", [-32768, -32767, 32767, 65535, 255, -128, -(2**31), -2.147484e9, 2**32 - 1, 9.96921e36]
)
def test_a_rasters_no_data_value_is_missing(code):
    places, is_sea = with_cover(MAP), MAP.index < 600
    coded, blank = (
        mapped(places.assign(cover=places["cover"].mask(is_sea, value)), with_cover(SITES))
        for value in (code, np.nan)
    )
    assert coded.share_outside == blank.share_outside < 0.15
    assert "was read as missing" in " ".join(coded.notes)


def test_a_value_that_carries_on_from_the_others_is_no_code():
    places = with_cover(MAP, 255)
    report = mapped(
        places.assign(cover=places["cover"].mask(MAP.index < 600, 255)), with_cover(SITES)
    )
    assert report.extrapolation.beyond["cover"] > 0.65 and "with a gap" not in " ".join(
        report.notes
    )


@pytest.mark.parametrize(
    ("value", "top", "is_real"),
    [(255, 20, True), (65535, 100, True), (-32768, 100, False), (-32768, -20_000, True)],
)
def test_the_file_itself_loses_only_a_value_that_cannot_be_real(value, top, is_real):
    sites = SITES.assign(cover=np.r_[value, np.random.default_rng(0).uniform(size=199) * top])
    sites.to_csv("sites.csv", index=False)
    assert study_of("sites.csv", "y").X["cover"].notna().all() == is_real


def smooth_survey(centres, spread):
    """The response and both predictors change smoothly over the map, but have no other link."""
    rng = np.random.default_rng(0)
    xy = rng.normal(rng.uniform(0, 9000, (centres, 2)).repeat(300 // centres, axis=0), spread)
    east, north = xy.T / 9000
    y = np.sin(11 * east) * np.cos(9 * north) + rng.normal(0, 0.1, len(xy))
    return pd.DataFrame(xy, columns=XY).assign(a=east + north, b=east - north, y=y)


@pytest.mark.parametrize(("centres", "kinds"), [(12, ["space"]), (300, [])])
def test_a_fall_in_blocks_leads_the_report_and_is_a_leak_only_for_clusters(centres, kinds):
    report = audit(smooth_survey(centres, 60), "y", coords=XY)
    assert [finding.kind for finding in report.findings] == kinds
    first = next(iter(sections(report).values()))[0]
    assert all(shown(score.score) in first for score in report.scores)
    assert "Where will you predict?" in first and "Nothing stood out" not in str(report)
