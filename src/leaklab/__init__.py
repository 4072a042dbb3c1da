"""Measure data leakage in model validation, and close it."""

import lazy_loader

# Names load on first use, so that the command line starts at once.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
