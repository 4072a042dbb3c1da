"""The checks for leaks, one kind in each module."""
