"""Ways to serve the pages."""
