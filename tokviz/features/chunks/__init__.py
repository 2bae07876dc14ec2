"""The Chunks page."""

COMMAND = "chunk", "cut a document to a token budget"
