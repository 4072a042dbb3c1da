"""The functions that users call. Each runs a tool, and hands its results to `reporting`."""
