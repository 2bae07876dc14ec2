"""Turns tokens into HTML, terminal text, tables and charts. No other code groups or draws them."""
