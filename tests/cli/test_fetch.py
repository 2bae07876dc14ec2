import pytest

from tests.support import fetched, tokviz, toy_tokenizer_json
from tokviz.tokenizers import catalogue

FILES = [
    file
    for entry in catalogue.listed()
    for file in (*entry.files, entry.chat_file)
    if file and file.sha256
]


@pytest.fixture(scope="module")
def contents():
    """By the mirror's path. A module's fixture is set up before the machine is emptied."""
    return {
        f"/{file.repo}/resolve/{file.revision}/{file.name}"
        if file.repo
        else f"/{file.name}": fetched(file).read_bytes()
        for file in FILES
    }


def test_a_second_fetch_completes_an_interrupted_one(contents, mirror, tmp_path):
    kit, ranks = tmp_path / "a stick", contents["/o200k_base.tiktoken"]
    own = {"tokenizer.json": toy_tokenizer_json(), "chat_template.jinja": b"ab"}
    mirror.files = {**contents, **{f"/me/chat/resolve/main/{n}": c for n, c in own.items()}}
    mirror.files["/o200k_base.tiktoken"] = (200, {"Content-Length": str(len(ranks))}, ranks[:999])
    first = tokviz("fetch", kit, "--model", "me/chat")
    assert (first.returncode, b"FAILED  o200k_base" in first.stderr) == (1, True)
    assert not (kit / "o200k_base.tiktoken").exists()

    (leftover := kit / ".p50k_base.tiktoken.0a1b2c3d.part").write_bytes(b"half")
    (kit / "p50k_base.tiktoken").write_bytes(b"damaged on the stick")
    mirror.files["/o200k_base.tiktoken"] = ranks
    mirror.requests.clear()
    elsewhere = {"TOKVIZ_CACHE_DIR": str(tmp_path / "another cache")}
    assert tokviz("fetch", kit, "--model", "me/chat", **elsewhere).returncode == 0
    asked = {path for path, _ in mirror.requests if "gpt-oss" not in path}
    assert asked == {"/o200k_base.tiktoken", "/p50k_base.tiktoken"}
    assert all(file.is_intact(kit / file.relative_path) for file in FILES)
    assert not leftover.exists()

    offline = {"TOKVIZ_DATA_DIR": str(kit), "TOKVIZ_CACHE_DIR": str(tmp_path / "empty")}
    request = b'[{"role": "user", "content": ""}]'
    assert (
        b"1 token " in tokviz("chat", "--offline", "-t", "me/chat", stdin=request, **offline).stdout
    )
