"""Lessons: read from data files, with every answer computed."""
