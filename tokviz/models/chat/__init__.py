"""From a chat request to the tokens that a model is given."""
