"""The Chat page."""

COMMAND = "chat", "count a whole chat request"
