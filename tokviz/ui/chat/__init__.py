"""The Chat page's side of the server."""
