"""The HTTP routes and the socket that the pages call, on any ASGI server."""
