"""Held-out predictions to scores, baselines, intervals and comparisons."""
