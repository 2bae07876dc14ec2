"""Reads files of translations, in any layout, into one parallel text."""
