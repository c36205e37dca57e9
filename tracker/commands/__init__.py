"""A line of words in, and an answer out, for any front end."""
