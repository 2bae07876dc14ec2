"""The views of the Vocabulary page."""
