"""From files of translations, in any layout, to one parallel text."""
