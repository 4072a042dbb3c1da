"""A study and a model to results: scores under each scheme, and the checks for leaks."""
