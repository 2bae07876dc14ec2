"""Private. One interface over the real tokenizer engines, and where each comes from."""
