"""The Glitch tokens page: charts, lists and findings."""
