"""Takes a chat request, and returns the tokens that a model is given for it."""
