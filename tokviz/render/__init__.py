"""Private. The one place that decides how tokens are grouped and drawn."""
