"""The Languages page."""

COMMAND = "languages", "compare what languages cost"
