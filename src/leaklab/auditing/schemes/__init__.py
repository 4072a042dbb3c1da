"""The ways of splitting a study, each with the question that it answers."""
