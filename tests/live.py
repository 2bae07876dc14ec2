import json

from websockets.sync.client import connect

WINDOW = {"view": "text", "above": 5, "below": 5, "columns": 60}


def live(server, **options):
    return connect(f"ws://127.0.0.1:{server.port}/_tokviz/live", **options)


def ask(socket, *, id=1, keep=(0, 0), **options):
    """Ask what the Explore page asks."""
    options = {"windows": [WINDOW], **options}
    return exchange(socket, {"page": "explore", "id": id, "keep": keep, "options": options})


def ask_page(socket, page, *, orders=None, **options):
    return exchange(socket, {"page": page, "id": 1, "options": options, "orders": orders or {}})


def exchange(socket, message):
    socket.send(json.dumps(message))
    while {"progress", "early"} & (answer := json.loads(socket.recv(60))).keys():
        pass
    return answer
