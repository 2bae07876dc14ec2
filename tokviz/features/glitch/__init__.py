"""The Glitch tokens page."""

COMMAND = "glitch", "rank a model's under-trained tokens"
