import bz2
import gzip
import re

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from leaklab.reading.files import read_source
from leaklab.reading.options import ReadingOptions
from tests.package.surveys import left_out, ponds, study_of

TABLE = ponds()
TABLE.loc[7, "depth"] = np.nan
CLEAN = TABLE.to_csv(index=False, lineterminator="\n")


def study(source, **options):
    return study_of(source, "mass", **{"group": "pond", "time": "date"} | options)


def read(tmp_path, content, **options):
    path = tmp_path / "ponds.csv"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return study(path, **options)


def assert_clean(found):
    expected = study(TABLE)
    pd.testing.assert_frame_equal(found.X.set_axis(expected.X.columns, axis=1), expected.X)
    for part in ("y", "times"):
        np.testing.assert_array_equal(getattr(found, part), getattr(expected, part))
    np.testing.assert_array_equal(*found.groups.values(), *expected.groups.values())


def dated(form):
    return TABLE.assign(date=pd.to_datetime(TABLE["date"]).dt.strftime(form)).to_csv(index=False)


SAVED = {
    "semicolons and decimal commas": TABLE.to_csv(index=False, sep=";", decimal=","),
    "quoted decimal commas": TABLE.to_csv(index=False, decimal=","),
    "tabs": TABLE.to_csv(index=False, sep="\t", na_rep="NA"),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "windows": CLEAN.replace("\n", "\r\n").encode("cp1252"),
    "utf-16": CLEAN.encode("utf-16"),
    "title": "Pond survey, 2019\nmass\n,,,,,\n" + CLEAN,
    "empty rows and a total": CLEAN.replace("\n", "\n\n,,,,,\n", 3) + "Total,,,,,2000\n",
    "summary rows": CLEAN + "Mean,,,1,1,20\nSD,,,1,1,2\nn,,,100,100,100\n",
    "unlabelled total": CLEAN + f"x,2022-01-01,,1,1,{TABLE['mass'].sum()}\n",
    "labels with a hash": CLEAN.replace("Étang ", "#"),
    "labels like months": CLEAN.replace("Étang", "Marsh"),
    "upper-case header": CLEAN.replace("pond,date,habitat", "POND , Date,Habitat"),
    "write.csv": TABLE.set_axis(range(1, 101)).to_csv(na_rep="NA", quoting=2),
    "write.table": TABLE.set_axis(range(1, 101)).to_csv(sep=" ", index_label=False, na_rep="NA"),
    "write.table, decimal commas": TABLE.to_csv(
        sep=" ", index=False, decimal=",", quoting=2, na_rep="NA"
    ),
    "write.table, commas in labels": TABLE.to_csv(sep=" ", index=False, quoting=2).replace(
        "Étang", "Étang, du, nord,"
    ),
    "a visit of several days": CLEAN.replace("2019-03-01", "2019-03-01/2019-03-03"),
    "tabs and quotes": TABLE.to_csv(index=False, sep="\t", quoting=1),
    "respelled label": CLEAN.replace("Étang 3,", " étang  3 ,", 1),
    "missing code": TABLE.to_csv(index=False, na_rep="-999"),
    "thousands": TABLE.assign(altitude=TABLE["altitude"].map("{:,}".format)).to_csv(index=False),
    "units": TABLE.assign(altitude=TABLE["altitude"].map("{} m".format)).to_csv(index=False),
    "useless columns": TABLE.assign(
        empty="", same=1, tag=[f"t{n}" for n in range(100)], record_id=range(500, 700, 2)
    ).to_csv(index=False),
    **{
        form: dated(form)
        for form in ("%d/%m/%Y", "%m/%d/%y", "%d.%m.%Y", "%d-%b-%y", "%B %d, %Y", "%Y%m%d")
    },
}


@pytest.mark.parametrize("how", SAVED)
def test_a_file_as_people_save_it_reads_like_the_clean_table(how, tmp_path):
    assert_clean(read(tmp_path, SAVED[how]))


@pytest.mark.parametrize("name", ["ponds.xlsx", "ponds.ods"])
def test_a_workbook_with_a_title_and_a_notes_sheet(name, tmp_path):
    with pd.ExcelWriter(str(tmp_path / name)) as book:
        pd.DataFrame({"About": ["Pond survey"]}).to_excel(book, sheet_name="notes")
        typed = TABLE.assign(date=pd.to_datetime(TABLE["date"]))
        pd.DataFrame(columns=["Pond survey"]).to_excel(book, sheet_name="data", index=False)
        typed.to_excel(book, sheet_name="data", index=False, startrow=2, startcol=1)
    assert_clean(study(tmp_path / name))


def test_a_label_merged_down_a_column_fills_its_rows(tmp_path):
    with pd.ExcelWriter(tmp_path / "ponds.xlsx") as book:
        TABLE.sort_values("pond").set_index(["pond", "date"]).to_excel(book, merge_cells=True)
    assert list(np.bincount(*study(tmp_path / "ponds.xlsx").groups.values())) == [5] * 20


def test_what_was_left_out_is_listed(tmp_path):
    text = SAVED["useless columns"].replace("Étang 1,", ",", 1)
    assert left_out(read(tmp_path, text)) == [
        "1 of the rows: no value for 'pond' (line 3).",
        "'empty': empty.",
        "'same': the same in every row.",
        "'tag': identifiers or free text (keep them with --include).",
        "'record_id': identifiers, or numbers that count the rows (keep them with --include).",
    ]


def edited(column, value):
    table = TABLE.astype(object)
    table.loc[4, column] = value
    return table.to_csv(index=False)


FIRSTS = TABLE.assign(date=[f"01/{1 + n % 12:02}/{2000 + n}" for n in range(100)]).to_csv(
    index=False
)
THOUSANDS = "pond;date;altitude;mass\n" + "".join(f"p{n % 5};{n};1.{n:03};{n}\n" for n in range(30))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (edited("depth", "<0.5"), "'depth' has '<0.5' in line 6"),
        (edited("depth", "1,5"), "'depth' has '1,5' in line 6"),
        (edited("mass", "dead"), "'mass' has 'dead' in line 6"),
        (edited("date", "2019-02-30"), "'2019-02-30' in line 6"),
        (edited("depth", "1;5").replace("1;5", "1,5"), "Line 6 of ponds.csv has 7 values"),
        (CLEAN.replace("forest", '"forest', 1), "quotation mark"),
        (CLEAN.replace("altitude", "mass"), "More than one column is called 'mass'"),
        (dated("%y-%m-%d"), "year first or last"),
        (dated("%d%m%Y"), "with the year last"),
        (TABLE.assign(depth=TABLE["depth"].map("{} ± 1".format)).to_csv(), "not a plain number"),
        (CLEAN.replace(",forest,", ',",', 2), "not closed until line"),
        (FIRSTS, "--day-first"),
        (THOUSANDS, "--decimal"),
        ("", "is empty"),
        (b"\x89PNG\r\n\x00\x00\x00", "not text"),
    ],
    ids=range(15),
)
def test_an_unclear_file_names_the_cause(content, cause, tmp_path):
    with pytest.raises(ValueError, match=cause):
        read(tmp_path, content)


def test_options_settle_what_the_file_cannot(tmp_path):
    assert np.diff(np.sort(read(tmp_path, FIRSTS, day_first=True).times))[0] == 366 + 31
    altitude = read(tmp_path, THOUSANDS, decimal="comma", include="altitude").X["altitude"]
    assert sorted(altitude) == list(range(1000, 1030))


def test_times_of_day_are_times(tmp_path):
    table = TABLE.assign(date=["0600", "0900", "1500", "2100"] * 25)
    assert set(read(tmp_path, table.to_csv(index=False)).times) == {600, 900, 1500, 2100}


def test_west_is_not_a_unit():
    table = TABLE.assign(lon=[f"100.{n} W" for n in range(100)], lat=np.linspace(40, 41, 100))
    with pytest.raises(ValueError, match="west and south as negative"):
        study(table, coords=["lon", "lat"])


def test_signs_codes_and_clock_times_keep_their_meaning(tmp_path):
    table = TABLE.assign(
        cover=["r", "+", "1", "2", "3"] * 20,
        seen=["+", "-"] * 50,
        ring=["Rb", "rB"] * 50,
        start=["07:30", "18:00"] * 50,
    )
    X = read(tmp_path, table.to_csv(index=False), categorical=["cover"]).X
    assert X[["cover", "seen", "ring"]].nunique().tolist() == [5, 2, 2]
    assert set(X["start"]) == {7.5, 18}


@pytest.mark.parametrize(("name", "pack"), [("a.csv.gz", gzip.compress), ("a.bz2", bz2.compress)])
def test_a_compressed_file_is_read(name, pack, tmp_path):
    (tmp_path / name).write_bytes(packed := pack(CLEAN.encode()))
    assert_clean(study(tmp_path / name))
    (tmp_path / name).write_bytes(packed[:-20])
    with pytest.raises(ValueError, match="cannot be read"):
        study(tmp_path / name)


def test_any_encoding_but_utf8_is_named_and_can_be_overridden(tmp_path):
    assert not left_out(read(tmp_path, CLEAN))
    czech = CLEAN.replace("Étang", "Třeboň").encode("cp1250")
    [note] = left_out(read(tmp_path, czech))
    assert all(part in note for part in ("Windows-1252", "'Tøeboò'", "--encoding"))
    assert "Třeboň 3" in set(read(tmp_path, czech, encoding="cp1250").table.frame["pond"])
    *lines, last = CLEAN.splitlines(keepends=True)
    mixed = "".join(lines).encode() + last.encode("cp1252")
    assert "'Ã‰tang'" in left_out(read(tmp_path, mixed))[0]
    with pytest.raises(ValueError, match=r"Line 101 of ponds\.csv is not utf-8"):
        read(tmp_path, mixed, encoding="utf-8")


REMARKS = ['"the old pit', 'snow 4"', '"Old Pit" track', '"', '""', 'a "b" c', "#3", "Total", "SE"]


@given(st.dictionaries(st.integers(0, 98), st.sampled_from(REMARKS)), st.integers(0, 6))
def test_no_remark_costs_a_tab_file_a_row(tmp_path_factory, remarks, position):
    rows = [list(TABLE.columns), *TABLE.astype(object).fillna("").astype(str).to_numpy().tolist()]
    for at, row in enumerate(rows, -1):
        row.insert(position, remarks.get(at, "open ground") if at >= 0 else "remarks")
    rows.insert(50, [])
    text = "".join("\t".join(row) + "\n" for row in rows)
    assert_clean(read(tmp_path_factory.mktemp("tabs"), text, exclude="remarks"))


@pytest.mark.parametrize("separator", [",", "\t", " "])
@pytest.mark.parametrize("position", [0, 6])
def test_a_quoted_remark_may_span_lines(separator, position, tmp_path):
    table = TABLE.copy()
    table.insert(
        position, "remarks", ['dry, "very", a, b, c, d, e\nand, so, on, in, a, long, list', ""] * 50
    )
    text = table.to_csv(index=False, sep=separator, na_rep="NA", quoting=2)
    assert_clean(read(tmp_path, text, exclude="remarks"))


@given(st.lists(st.sampled_from(["# checked", "", ",,,,,", "header", "no mass"]), max_size=4))
def test_every_line_is_used_or_accounted_for(tmp_path_factory, extras):
    lines = ["Pond survey", *CLEAN.splitlines(), "Total,,,,,2000"]
    spelled = {"header": lines[1], "no mass": "Étang 1,2020-01-01,scrub,1,1,"}
    for at, extra in enumerate(extras):
        lines.insert(10 + 7 * at, spelled.get(extra, extra))
    found = read(tmp_path_factory.mktemp("lines"), "\n".join(lines))
    said = re.findall(r"[Ll]ine (\d[\d, ]*)", " ".join(left_out(found)))
    accounted = [*found.table.frame.index[found.rows], *map(int, ",".join(said).split(",")), 2]
    assert sorted(accounted) == [at for at, line in enumerate(lines, 1) if line]


@pytest.mark.parametrize("label", ["SE", "N", "Max"])
def test_a_last_row_that_only_sounds_like_a_summary_is_used(label, tmp_path):
    assert len(read(tmp_path, CLEAN + f"{label},2022-01-01,scrub,1,1,20\n").y) == 101


MONTHS = pd.date_range("1997-01-01", periods=100, freq="MS") + pd.to_timedelta(range(100), "h") * 6


@pytest.mark.parametrize("as_frame", [False, True])
@pytest.mark.parametrize(
    "form",
    [
        *(
            "%m.%Y",
            "%Y.%m",
            "%Y%m",
            "%m%Y",
            "%d%m%y",
            "%m%d%y",
            "%y%m%d",
            "%m.%y",
            "%d%m%Y%H%M",
            "%Y%m%d%H%M",
            "%j%Y",
            "%U.%Y",
            "{0.day}{0.month}{0.year}",
            "{0.year}{0.month}{0.day}",
            "%d.%m",
        ),
        *("{0.year}.{0.month}", "{0.year}.{0.week}", "{0.year}{0.month}", "{0.month}.{0.year}"),
    ],
)
def test_dates_that_look_like_numbers_keep_their_order_or_stop(form, as_frame, tmp_path):
    typed = [form.format(day) if "{" in form else day.strftime(form) for day in MONTHS]
    table = TABLE.assign(date=list(map(float, typed)) if as_frame else typed)
    try:
        found = study(table) if as_frame else read(tmp_path, table.to_csv(index=False))
    except ValueError as error:
        assert "wrong order" in str(error) and form not in ("%m.%Y", "%Y.%m", "%Y%m")
    else:
        assert list(found.rows[np.argsort(found.times)]) == list(range(100))


@pytest.mark.parametrize(
    "times",
    [2000 + np.arange(100) / 12, 2000 + np.arange(100) / 4, 43_831 + np.arange(100), range(100)],
)
def test_plain_numbers_are_times(times, tmp_path):
    found = read(tmp_path, TABLE.assign(date=np.round(times, 2)).to_csv(index=False))
    assert list(found.rows[np.argsort(found.times)]) == list(range(100))


def test_other_kinds_of_frame_read_like_the_clean_table():
    typed = TABLE.assign(date=pd.to_datetime(TABLE["date"]).dt.date)
    frames = [
        pl.from_pandas(typed),
        pl.from_pandas(typed).to_arrow(),
        pl.from_pandas(typed).to_pandas(use_pyarrow_extension_array=True),
        TABLE.assign(tags=[[1, 2]] * 100),
        TABLE.astype({"date": "category", "pond": "category"}),
        TABLE.assign(date=pd.PeriodIndex(TABLE["date"], freq="D")),
    ]
    for frame in frames:
        assert_clean(study(frame))
    years = pd.Categorical(np.repeat(range(2000, 2010), 10))
    assert set(study(TABLE.assign(date=years)).times) == set(years)
    with pytest.raises(ValueError, match=r"not a polars\.LazyFrame.*collect"):
        study(pl.from_pandas(typed).lazy())


def test_columns_that_need_a_decision_are_named_together(tmp_path):
    table = TABLE.assign(
        catalogNumber=[f"HB{n}" if n % 9 == 0 else 70_000 + n**2 for n in range(100)],
        count=["many", *"1234567890" * 9, *"123456789"],
        **{"water pH": ["<4.0", *np.linspace(4, 9, 99).round(1)]},
    )
    with pytest.raises(
        ValueError, match=r"(?s)'many'.*'<4.0'.*--exclude count .water pH. "
    ) as stop:
        read(tmp_path, table.to_csv(index=False))
    assert "catalogNumber" not in str(stop.value)
    assert_clean(read(tmp_path, table.to_csv(index=False), exclude=["count", "water pH"]))


def test_a_title_and_a_blank_line_do_not_switch_off_a_tab_files_quotes(tmp_path):
    table = pd.DataFrame({"note": ["two\nlines", 'a "b"'] * 12, "y": range(24)})
    (path := tmp_path / "titled.txt").write_text("Survey\n\n" + table.to_csv(sep="\t", index=False))
    assert read_source(path, "y", ReadingOptions()).table["note"].tolist() == table["note"].tolist()


def test_rows_may_leave_off_their_empty_last_cells(tmp_path):
    text = TABLE.assign(remark=["wet", *[""] * 99]).to_csv(index=False).replace(",\n", "\n")
    found = read(tmp_path, text, exclude="remark")
    assert_clean(found)
    assert "fewer cells than the header" in left_out(found)[0]


def test_the_option_that_a_message_offers_reads_an_unusual_mark(tmp_path):
    text = TABLE.to_csv(index=False, na_rep="*")
    with pytest.raises(ValueError, match=r"as in --missing '\*' NA\."):
        read(tmp_path, text)
    assert_clean(read(tmp_path, text, missing=["*", "NA"]))


def with_ponds(*names):
    return TABLE.assign(pond=names * (100 // len(names))).to_csv(index=False)


@pytest.mark.parametrize(
    ("content", "option", "measure", "guessed", "overridden"),
    [
        (with_ponds("NA", "EU", "AS", "AF"), {"missing": ""}, "rows", 75, 100),
        (edited("mass", 9999), {"missing": "NA"}, "rows", 99, 100),
        (with_ponds("A1", "a1", "B1", "b1"), {"exact_labels": True}, "groups", 2, 4),
        (CLEAN + "Total,2022-01-01,scrub,1,1,20\n", {"all_rows": True}, "rows", 100, 101),
        (SAVED["unlabelled total"], {"all_rows": True}, "rows", 100, 101),
        ("pond,date,a,b,c,mass\n" + CLEAN, {"header": 2}, "rows", None, 100),
        (CLEAN.replace(",", "!"), {"separator": "!"}, "rows", None, 100),
    ],
    ids=range(7),
)
def test_each_guess_names_the_option_that_overrides_it(
    content, option, measure, guessed, overridden, tmp_path
):
    def count(found):
        return len(found.y) if measure == "rows" else len(set(*found.groups.values()))

    assert count(read(tmp_path, content, **option)) == overridden
    if guessed:
        found = read(tmp_path, content)
        assert count(found) == guessed
        assert f"--{next(iter(option)).replace('_', '-')}" in " ".join(left_out(found))


def test_a_data_frame_is_used_as_it_is():
    table = TABLE.assign(pond=["NA", "A1", "a1", " A1", "-"] * 20, habitat=["1,5", "n/a"] * 50)
    table.loc[[3, 4], "mass"] = 9999, -999
    table.loc[5, "mass"] = table["mass"].drop(5).sum()
    for frame in (table, table.astype({"pond": "category"}), pl.from_pandas(table)):
        found = study(frame)
        assert sorted(found.y) == sorted(table["mass"]) and len(set(*found.groups.values())) == 5
        assert set(found.X["habitat"]) == {"1,5", "n/a"} and not found.left_out
    assert len(study(table, missing=[9999, "NA"]).y) == 79


def test_a_separator_that_was_not_found_is_named_as_the_cause(tmp_path):
    with pytest.raises(ValueError, match="--separator"):
        read(tmp_path, CLEAN.replace(" ", "").replace(",", ":"))
