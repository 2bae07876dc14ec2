"""What the same text costs in other languages: tallies, premiums and bills."""
