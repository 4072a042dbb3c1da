"""scikit-learn splitters for data with coordinates."""

import warnings
from abc import abstractmethod
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd
from sklearn.model_selection import PredefinedSplit
from sklearn.utils.multiclass import type_of_target

from ..arrays import Integers
from ..reading.frames import as_frame
from ..wording import listed
from .axes import check_same_map, place_columns
from .base import Splitter, row_values
from .coordinates import Sites
from .dealing import deal_evenly
from .distances import matched_folds
from .fold_numbers import check_fold_count
from .presences import are_clustered, presence_label, two_classes, which_is_present
from .searches import TARGET_GROUP_FOLDS, check_search, search_folds

_SEARCHES = 'search="even", "uneven" or "target-group"'


class SpatialSplitter(Splitter):
    """What the spatial splitters share: each row is held out exactly once."""

    coords: Sequence[str | int] | None
    lonlat: bool | None

    def sites(self, X: Any, groups: Any = None) -> Sites:
        sites = Sites.from_frame(row_values(X, groups, self.coords, "coordinates"), self.lonlat)
        if self.lonlat is None:
            sites.check_flat()
        return sites

    @abstractmethod
    def folds(self, X: Any, y: Any = None, groups: Any = None) -> Integers:
        """The fold, numbered from 0, that holds out each row."""

    def split(self, X: Any, y: Any = None, groups: Any = None) -> Iterator[tuple[Any, Any]]:
        yield from PredefinedSplit(self.folds(X, y, groups)).split()


class SpatialBlocks(SpatialSplitter):
    """Cut the map into square blocks, and deal whole blocks into folds of even size.

    Use it to ask how a model does in an unsampled area. Make blocks larger than the gaps that it
    must bridge. To judge a map that you will really draw, prefer `DistanceMatchedFolds`.

    Args:
        size: The side of a block, in the coordinates' units, or in km for degrees.
        n_splits: The number of folds.
        coords: The names (or positions) of the x and y columns in `X`. They may be index
            levels, which keeps them out of the model. If None, pass the coordinates as `groups=`,
            but not to `permutation_test_score`: it shuffles only within groups.
        lonlat: Whether the coordinates are longitude and latitude, in that order. If None, they
            are when their names say so (such as `lon` and `lat`) and their values fit. Values
            that look like degrees, under any other names, stop with a request for this option.
        stratify: Share out the classes of `y` as evenly as the blocks allow. It warns if a fold
            is still left without a class.
        random_state: The seed for dealing the blocks.

    Examples:
        >>> import pandas as pd
        >>> from leaklab import SpatialBlocks
        >>> X = pd.DataFrame({"x": [0, 1, 20, 21], "y": 0, "rain": [5, 6, 7, 8]})
        >>> blocks = SpatialBlocks(10, n_splits=2, coords=["x", "y"])
        >>> splits = blocks.split(X.set_index(["x", "y"]))
        >>> print(sorted(test.tolist() for _, test in splits))
        [[0, 1], [2, 3]]
    """

    def __init__(
        self,
        size: float,
        n_splits: int = 5,
        *,
        coords: Sequence[str | int] | None = None,
        lonlat: bool | None = None,
        stratify: bool = False,
        random_state: int = 0,
    ) -> None:
        self.size, self.n_splits, self.coords, self.lonlat = size, n_splits, coords, lonlat
        self.stratify, self.random_state = stratify, random_state

    def folds(self, X: Any, y: Any = None, groups: Any = None) -> Integers:
        sites = self.sites(X, groups)
        block = sites.blocks(self.size)
        count = block.max() + 1
        unit = "km" if sites.lonlat else "map units (for degrees, give lonlat=True)"
        size = f"{self.size:g} {unit}"
        check_fold_count(self.n_splits, count, f"occupied blocks of {size}")
        if count > max(20, 0.95 * len(np.unique(sites.xy, axis=0))):
            warnings.warn(
                f"Nearly every site has its own block of {size}, so these folds hold out single "
                "sites and not areas.",
                stacklevel=3,
            )
        rng = np.random.default_rng(self.random_state)
        if not self.stratify:
            return deal_evenly(rng, block, self.n_splits)
        if y is None or type_of_target(y) not in ("binary", "multiclass"):
            raise ValueError("stratify=True needs y, and its values must be classes.")
        classes, names = pd.factorize(np.ravel(y), sort=True)
        folds = deal_evenly(rng, block, self.n_splits, classes)
        reached = pd.Series(folds).groupby(classes).nunique()
        if len(scarce := reached[reached < self.n_splits]):
            warnings.warn(
                f"Some folds have no row of the class {listed(names[scarce.index])}, which lies in "
                f"only {scarce.min()} of the blocks. Such a fold has no AUC. Use fewer folds: "
                "smaller blocks would put training sites beside the held-out ones.",
                stacklevel=3,
            )
        return folds


class DistanceMatchedFolds(SpatialSplitter):
    """Folds that test at the distances over which a map must predict.

    The method follows k-fold nearest neighbour distance matching (kNNDM; Linnenbrink et al. 2024,
    doi:10.5194/gmd-17-5897-2024). Sites that are not clustered, relative to the places to be
    predicted, get random folds. It cannot hold sites out further than the sampled area allows.

    It differs from the published method in two ways, so its folds are not those of R's
    `CAST::knndm()`, and their distances can match a little less well. It tries 20 clusterings and
    not 100. And it merges clusters into folds by size, not along the sites' first principal
    component.

    Args:
        predict_at: The coordinates of the places to be predicted, or of a fair sample of them:
            a table that has the columns named in `coords`, or just two columns. Those are paired
            with the sites' by names such as `X` and `northing`, and failing that by position.
        n_splits: The number of folds. By default 5, or 3 with a target group, since small folds
            then understate the AUC.
        coords: As for `SpatialBlocks`.
        lonlat: As for `SpatialBlocks`.
        background: True if `y` is presences and background points, also called pseudo-absences:
            give `search` in its place, or it warns and assumes an uneven one. False if the zeros
            are surveyed absences. If None, and the presences are much more clustered than the
            other rows, it stops and asks.
        search: How the records were searched for, if the other rows are background points.
            `"even"`: all of the area alike, with random background. The folds are random, unless
            the map reaches beyond that area. `"uneven"`: some places more than others, with
            random background. The folds are matched on the presences; half of the background
            points go with their nearest presence, and half are dealt at random. No folds can
            correct for a search that favoured some habitats. `"target-group"`: unevenly, with
            records of similar species as background. The folds are matched on all rows.
        presence: The value of `y` that marks a presence. By default 1 or True; with background
            points and any other labels, it stops and asks.
        random_state: The seed for dealing sites and clusters.

    Examples:
        >>> import numpy as np
        >>> from leaklab import DistanceMatchedFolds
        >>> cells = np.indices((50, 50)).reshape(2, -1).T
        >>> corners = np.repeat([[5, 5], [5, 45], [45, 5], [45, 45]], 10, axis=0)
        >>> sites = corners + np.random.default_rng(0).normal(size=(40, 2))
        >>> matched = DistanceMatchedFolds(cells, n_splits=4)
        >>> print(np.unique(matched.folds(sites, groups=sites)))
        [0 1 2 3]
    """

    def __init__(
        self,
        predict_at: Any,
        n_splits: int | None = None,
        *,
        coords: Sequence[str | int] | None = None,
        lonlat: bool | None = None,
        background: bool | None = None,
        search: str | None = None,
        presence: Any = None,
        random_state: int = 0,
    ) -> None:
        if n_splits is None:
            n_splits = TARGET_GROUP_FOLDS if search == "target-group" else 5
        self.predict_at, self.n_splits, self.coords = predict_at, n_splits, coords
        self.search, self.presence = search, presence
        self.lonlat, self.background, self.random_state = lonlat, background, random_state

    def sites(self, X: Any, groups: Any = None) -> Sites:
        return self.sites_and_places(X, groups)[0]

    def sites_and_places(self, X: Any, groups: Any = None) -> tuple[Sites, Sites]:
        """The sites, and `predict_at` read in the same way."""
        if np.ndim(self.predict_at) != 2 and not isinstance(self.predict_at, dict):
            raise ValueError(
                "predict_at must be the coordinates of the places that you will predict, in two "
                "columns. If you have no such places, use SpatialBlocks."
            )
        known = row_values(X, groups, self.coords, "coordinates")
        given = as_frame(self.predict_at)
        sites = Sites.from_frame(known, self.lonlat)
        given = given[place_columns(list(given.columns), list(known.columns))]
        places = given.set_axis(known.columns, axis="columns")
        flat = Sites.from_frame(places, False)
        check_same_map(known, places)
        if self.lonlat is None and Sites.from_frame(given).lonlat:
            sites = Sites.from_frame(known, True)
        elif self.lonlat is None:
            Sites(np.r_[sites.xy, flat.xy], sites.lonlat).check_flat()
        return sites, Sites.from_frame(places, sites.lonlat)

    def folds(self, X: Any, y: Any = None, groups: Any = None) -> Integers:
        sites, places = (each.points() for each in self.sites_and_places(X, groups))
        rng = np.random.default_rng(self.random_state)
        if self.background not in (None, True, False):
            raise ValueError("background must be True, False or None. y says which rows they are.")
        check_search(self.search, self.background)
        classes = two_classes(y, len(sites))
        label = presence_label(classes, self.presence) if classes else None
        if self.background or self.search:
            if not classes:
                raise ValueError("Background points need y: 1 for a presence, 0 for background.")
            if label is None:
                raise ValueError(which_is_present(classes))
            if not self.search:
                warnings.warn(
                    "These folds suit an uneven search, and understate the AUC after an even one. "
                    f"Say how the records were searched for: {_SEARCHES}.",
                    stacklevel=3,
                )
            search = self.search or "uneven"
            return search_folds(rng, search, sites, classes[label], places, self.n_splits)
        suspects = classes.values() if label is None else [classes[label]]
        if self.background is None and any(are_clustered(sites, rows) for rows in suspects):
            raise ValueError(
                "One class is much more clustered than the other, and the right folds depend on "
                "why. If the rows are a survey of presence and absence, give background=False. If "
                "they are records and background points, say how the records were searched for: "
                f"{_SEARCHES}." + f" {which_is_present(classes)}" * (label is None)
            )
        return matched_folds(rng, sites, places, self.n_splits)
