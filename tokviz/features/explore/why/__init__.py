"""The steps behind a split, as HTML and sentences for the players."""
