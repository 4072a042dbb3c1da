"""Results to text, JSON, a page, a methods paragraph and saved files."""
