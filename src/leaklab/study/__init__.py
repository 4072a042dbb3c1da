"""A typed frame with its declared roles, and its copies. Nothing here edits a value."""
