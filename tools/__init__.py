"""The build: from the .qmd sources to the site and its downloads."""
