"""Tokens that a model has hardly been trained on, found from its embeddings."""
