"""Prompts, their checks and their budgets."""
