"""Models by name: their tokenizer, request format, weights, prices and limits."""
