"""Which scale an analysis predicts on. This sets the size of an echo, and never the verdict."""

import numpy as np

from ..arrays import Floats


def on_scale_of(predicted: Floats, y: Floats) -> tuple[Floats, str]:
    """The response as the analysis seems to have transformed it, and the name of that scale."""
    scales = {"": y}
    if len(np.unique(y)) > 2:
        with np.errstate(all="ignore"):
            scales |= {
                "log(1 + y)": np.log1p(y),
                "log(y)": np.log(y),
                "log10(y)": np.log10(y),
                "the square root of y": np.sqrt(y),
                "y in standard deviations": (y - y.mean()) / y.std(),
            }
        if y.min() == 0 and np.nanmin(predicted) >= 0 and np.nanmax(predicted) <= 1 < y.max():
            scales["presence or absence"] = (y > 0).astype(float)
    tested = ~np.isnan(predicted)

    def misfit(name: str) -> float:
        values = scales[name]
        if not np.isfinite(values).all():
            return np.inf
        off = abs(predicted[tested].mean() - values[tested].mean()) / values.std()
        width = predicted[tested].std() / values.std()
        # The response's own scale has the benefit of the doubt, unless the units differ greatly.
        if not name and 0.05 < np.abs(predicted[tested]).mean() / np.abs(values).mean() < 20:
            return 0.25 * float(off + max(0, width - 1.5))
        return float(off + max(0, width - 1.5) + (width < 0.05))

    best = min(scales, key=misfit)
    is_probability = len(scales) == 1 and np.nanmin(predicted) >= 0 and np.nanmax(predicted) <= 1
    if is_probability or misfit(best) < 0.5 or not y.mean():
        return scales[best], best
    return y * abs(predicted[tested].mean() / y.mean()), "a multiple of y"
