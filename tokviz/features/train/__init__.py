"""The Train page."""

COMMAND = "train", "learn a small vocabulary, step by step"
