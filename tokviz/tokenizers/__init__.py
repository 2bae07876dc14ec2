"""Gives the tokenizer libraries one interface: text goes in, and ids with byte spans come out."""
