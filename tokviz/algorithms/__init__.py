"""The algorithms that tokviz teaches, as pure functions that return their steps as data.

They explain a split and never count one. Tests hold them equal to the real engines.
"""
