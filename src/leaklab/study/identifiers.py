"""Tell a column that names or numbers the rows from one that measures something."""

import re

import numpy as np
from scipy.stats import binom

from ..columns import words
from ..reading.parsing import MOSTLY_DISTINCT, Column

# The names that pandas and readr give to row names when they read them back in.
_ROW_NAMES = re.compile(r"Unnamed: [\d.]+|\.\.\.\d+|rownames")
# How unlikely so few ties must be for a measurement, before numbers are taken to count the rows.
_COUNTER_CHANCE = 5e-4
# With a smaller share of different values, a column such as `site_id` names groups and not rows.
_DISTINCT_IF_NAMED = 0.5


def is_identifier(column: Column) -> bool:
    """Text that differs in nearly every row, or a counter. `column` has no repeated rows."""
    present, distinct = column.dropna(), column.nunique()
    if column.dtype == object:
        return distinct > MOSTLY_DISTINCT * len(column) or is_named_as_identifier(column)
    if column.dtype.kind != "f" or (present % 1).any():
        return False
    # Measurements tie about half as often as they come one apart. A counter does not.
    ties, steps = len(present) - distinct, np.count_nonzero(np.diff(np.unique(present)) == 1)
    counts = binom.cdf(ties, ties + steps, 1 / 3) < _COUNTER_CHANCE
    return bool(counts) or is_named_as_identifier(column)


def is_named_as_identifier(column: Column) -> bool:
    """Such as `event-id`, if most of its values differ."""
    parts = words(column.name)
    is_named = (
        parts[-1:] in (["no"], ["nr"]) or "id" in parts or _ROW_NAMES.fullmatch(str(column.name))
    )
    return bool(is_named) and column.nunique() > _DISTINCT_IF_NAMED * len(column)
