import json

from websockets.sync.client import connect

WINDOW = {"view": "text", "above": 5, "below": 5, "columns": 60}


def live(server, **options):
    return connect(f"ws://127.0.0.1:{server.port}/_tokviz/live", **options)


def ask(socket, **request):
    defaults = {"op": "split", "id": 1, "tokenizer": "cl100k_base", "windows": [WINDOW]}
    socket.send(json.dumps(defaults | request))
    while "progress" in (answer := json.loads(socket.recv(60))):
        pass
    return answer


def ask_page(socket, page, *, orders=None, **options):
    socket.send(json.dumps({"page": page, "id": 1, "options": options, "orders": orders or {}}))
    while {"progress", "early"} & (answer := json.loads(socket.recv(60))).keys():
        pass
    return answer
