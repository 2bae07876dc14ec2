"""The Vocabulary page's side of the server."""
