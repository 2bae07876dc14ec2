"""How tokenizers split numbers: groups of digits, policies, places and carries."""
