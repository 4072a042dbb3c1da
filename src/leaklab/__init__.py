"""Measure data leakage in model validation, and close it."""

import lazy_loader

# Here, and not only in the metadata, since the notebooks' zip holds leaklab without installing it.
__version__ = "0.5.0"

# Names load on first use, so that the command line starts at once.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
