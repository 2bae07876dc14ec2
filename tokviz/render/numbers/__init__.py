"""The Numbers page: digits in columns, maps and curves."""
