"""Private. The `tokviz` command; its flags and its JSON are what is public."""
