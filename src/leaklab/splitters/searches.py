"""Folds for records with background points, which depend on how the records were searched for."""

import numpy as np

from ..arrays import Floats, Integers, Mask
from .distances import matched_folds, matched_or_none, nearest_site
from .fold_numbers import check_fold_count, random_folds, stratified_folds

SEARCHES = ("even", "uneven", "target-group")
# A target group keeps to the searched patches, and an AUC compares only the rows of one fold.
# In smaller folds it would miss how well the model ranks one patch against another.
TARGET_GROUP_FOLDS = 3


def check_search(search: object, background: object) -> None:
    if np.ndim(search) or search not in (None, *SEARCHES):  # type: ignore[arg-type]
        raise ValueError(f"search must be 'even', 'uneven' or 'target-group', not {search!r}.")
    if search and background is not None and not background:
        raise ValueError("A search implies background points, so background cannot be False.")


def search_folds(
    rng: np.random.Generator, search: str, points: Floats, present: Mask, places: Floats, k: int
) -> Integers:
    check_fold_count(k, int(present.sum()), "presences")
    if search == "target-group":
        # The background was searched for like the presences, as the absences of a survey are.
        return matched_folds(rng, points, places, k)
    return (_even if search == "even" else _uneven)(rng, points, present, places, k)


def _even(
    rng: np.random.Generator, points: Floats, present: Mask, places: Floats, k: int
) -> Integers:
    """Random folds, unless the map reaches beyond the searched area, which the background shows."""
    if (matched := matched_or_none(rng, points[~present], places, k)) is None:
        return stratified_folds(rng, present, k)
    return _spread(matched, points, ~present)


def _uneven(
    rng: np.random.Generator, points: Floats, present: Mask, places: Floats, k: int
) -> Integers:
    """Folds matched on the presences. Half of the background goes with its nearest presence.

    If all of it did, the model would never learn that the held-out area looks empty, as it does
    for every unsearched part of the map, and the AUC would compare only neighbours. If none did,
    it would learn that even where records lie close by. Both miss the true AUC by more.
    """
    folds = _spread(matched_folds(rng, points[present], places, k), points, present)
    background = rng.permutation(np.flatnonzero(~present))
    if len(dealt := background[::2]) >= k:
        folds[dealt] = random_folds(rng, len(dealt), k)
    return folds


def _spread(matched: Integers, points: Floats, among: Mask) -> Integers:
    """The folds of the rows `among` which they were matched; any other joins its nearest."""
    folds: Integers = matched[nearest_site(points[among], points)]
    folds[among] = matched
    return folds
