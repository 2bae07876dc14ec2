"""Private. Reading what users bring, and fetching what they need."""
