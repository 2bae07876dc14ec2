"""Whole requests, as each model's maker turns them into tokens."""
