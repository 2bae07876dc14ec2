"""What is in a vocabulary, what its size buys, and fitting one to a domain."""
