"""The audit of a reader's own table: from a file to a report."""
