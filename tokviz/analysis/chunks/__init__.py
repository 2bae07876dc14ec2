"""Cutting a document into chunks that fit a token budget."""
