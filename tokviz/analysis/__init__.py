"""Private. Figures and findings about a split."""
