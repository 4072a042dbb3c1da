"""`leaklab.audit`."""

import sys
from collections.abc import Sequence
from time import monotonic
from typing import Any

from ..auditing.options import Options
from ..auditing.run import run_audit
from ..auditing.validation import Validation
from ..notes import Note
from ..reporting.report import Report, report_of
from ..reporting.sentences import say
from ..splitters.spans import Span

_QUIET_SECONDS = 4
Names = str | Sequence[str] | None


def audit(
    table: Any,
    response: str,
    *,
    predictors: Names = None,
    exclude: Names = None,
    include: Names = None,
    group: Names = None,
    time: str | None = None,
    horizon: Span | None = None,
    gap: Span | None = None,
    coords: Sequence[str] | None = None,
    lonlat: bool | None = None,
    predict_at: Any = None,
    background: bool | None = None,
    search: str | None = None,
    presence: Any = None,
    drop_copies: bool = False,
    model: Any = None,
    seed: int = 0,
    task: str | None = None,
    categorical: Names = None,
    missing: Any = None,
    exact_labels: bool = False,
    all_rows: bool = False,
    header: int | None = None,
    separator: str | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    decimal: str | None = None,
    day_first: bool | None = None,
    progress: bool = True,
) -> Report:
    """Score a model under random folds and under each declared structure, and look for leaks.

    A table may have up to 200,000 rows, 10,000 columns and 12 million cells, and a file 250 MB.

    Args:
        table: A pandas or polars table, which is used as it is. Or the path of a CSV, TSV, Excel
            or OpenDocument file, where the report lists each guess that reading it took.
        response: The column to predict. Text, or a column with two values, is taken as classes.
        predictors: The columns to predict from. By default, all but the response, the declared
            structures, dates, identifiers, and empty or constant columns.
        exclude: Columns that are not to be predictors.
        include: Columns that are to be predictors, although they would be left out by default.
        group: A column, or several, naming what rows share: a site, an animal, a brood.
            `"site+plot"` joins two columns. `"sample:prefix"` is a label such as S12_3 without
            its last part, and `"date:day"`, `"date:month"` and `"date:year"` are periods.
        time: A column of dates, or of numbers such as years.
        horizon: How far ahead you will forecast, such as `"1 year"` or `"3 months"`, or a number
            if `time` holds numbers. By default the later half of the rows makes five periods.
            Of more than 50 periods, or 10 in a table of over 5,000 rows, that many are tested.
        gap: How long your data take to arrive, in the same form. Training stops this long
            before each period.
        coords: The x and y columns.
        lonlat: Whether the coordinates are degrees. By default they are if their names say so,
            like `lon` and `lat`. If only their values look like degrees, you are asked.
        predict_at: The places that you will predict: a table or file with the `coords` columns,
            or two columns, of up to 4 million rows. Without it, space is tested in blocks, and a
            lower score there is not reported as a leak. If it has the predictors too, the report
            says what share of it lies outside the area of applicability.
        background: True if the response is presences and background points, False if its
            absences were surveyed. If None, and the presences are much more clustered than the
            other rows, the report scores both cases.
        search: How the records were searched for, which implies background points: `"even"` or
            `"uneven"`, against random background, or `"target-group"` for an uneven search with
            records of similar species as background. Without it, the report gives a score for an
            even search and one for an uneven search, and recommends neither.
        presence: The value of the response that marks a presence. By default 1 or True; with
            background points and any other labels, you are asked.
        drop_copies: Keep one row of each set that the audit finds to be copies, and none that
            SMOTE made.
        model: A scikit-learn pipeline, which gets the predictors as a DataFrame, or a bare
            estimator, for which gaps are filled and text is encoded inside each fold. A search
            with grouped, spatial or forward folds gets its training rows' first `group`, `coords`
            or `time`. By default a forest, or boosted trees above 10,000 rows.
        seed: The seed for the folds and the model.
        task: `"regression"` or `"classification"`, for instance when classes are numbered.
        categorical: Columns whose values are classes although they look like numbers.
        missing: Every mark for a missing value, such as `["*", -999]`, or `""` for none but an
            empty cell. By default a file may have `NA`, `-`, `-999` and the like.
        exact_labels: Keep apart a file's labels that differ only in case or spacing.
        all_rows: Read a file's comments and totals as rows too.
        header: The number of the file's line that has the columns' names, if it was not found.
        separator: The character between a file's cells, or `"tab"`, if it was not found.
        sheet: The sheet to read, if several in a workbook have the response.
        encoding: That of a text file, such as `"cp1250"`, if the report names the wrong one.
        decimal: `"point"` or `"comma"`, if the file leaves that unclear.
        day_first: Whether 03/04/2020 is in April, if the file leaves that unclear.
        progress: Whether a long audit says what it is doing, on standard error.

    Returns:
        A `Report`.

    Raises:
        ValueError: For input that cannot be used. The message names the cause.

    Examples:
        >>> import numpy as np
        >>> import pandas as pd
        >>> from leaklab import audit
        >>> rng = np.random.default_rng(0)
        >>> ponds = pd.DataFrame(rng.normal(size=(30, 2)), columns=["depth", "newts"])
        >>> visits = ponds.loc[ponds.index.repeat(4)].reset_index(names="pond")
        >>> visits["newts"] += rng.normal(0, 0.3, 120)
        >>> report = audit(visits, "newts", group="pond", progress=False)
        >>> print([finding.kind for finding in report.findings])
        ['group']
    """
    given = dict(locals())
    del given["progress"]
    started = monotonic()

    def tell(step: Note) -> None:
        if progress and monotonic() - started > _QUIET_SECONDS:
            print(say(step), file=sys.stderr, flush=True)

    return report_of(run_audit(Validation.read(Options(**given), tell)))
