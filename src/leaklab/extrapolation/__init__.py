"""Where a validated score applies."""

from .area import Applicability, applicability

__all__ = ["Applicability", "applicability"]
