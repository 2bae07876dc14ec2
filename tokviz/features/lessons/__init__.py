"""The Lessons page."""

COMMAND = "lessons", "check lessons, or print a worksheet"
