"""From any maker's request body to one `Request`, with whatever it cannot hold named."""
