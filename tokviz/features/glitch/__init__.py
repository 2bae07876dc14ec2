"""The Glitch tokens page."""
