import pytest

from tokviz._limits import MB
from tokviz.errors import ExpiredError
from tokviz.runtime import uploads
from tokviz.runtime.uploads import Upload, UploadKind, UploadStore, Visitor

KIND = UploadKind("notes", MB, None, "Your notes have expired: {rule}.")


def add(store, visitor, megabytes=0):
    return store.add(KIND.name, Upload("a", "content", megabytes * MB), visitor)


def held(store, handles):
    return [store.find(KIND.name, handle) is not None for handle in handles]


@pytest.mark.parametrize("address", ["10.0.0.9", "10.0.0.1"], ids=["elsewhere", "same proxy"])
def test_a_flood_of_tiny_uploads_expires_only_its_own(address):
    store = UploadStore()
    others = [add(store, Visitor("10.0.0.1", f"tab {n}"), 50) for n in range(20)]
    flood = [add(store, Visitor(address, "flood")) for _ in range(1_500)]
    assert all(held(store, others))
    assert held(store, [flood[0], flood[-1]]) == [False, True]


def test_more_tabs_gain_no_larger_share():
    store = UploadStore()
    other = add(store, Visitor("10.0.0.1", "a"), 150)
    for n in range(100):
        add(store, Visitor("10.0.0.9", f"tab {n}"), 50)
    assert held(store, [other]) == [True]


def test_a_newcomer_takes_room_from_whoever_holds_most():
    store = UploadStore(kept_bytes=100 * MB, share_bytes=80 * MB)
    small = add(store, Visitor("a", ""), 20)
    large = [add(store, Visitor("b", ""), 40) for _ in range(2)]
    new = add(store, Visitor("c", ""), 10)
    assert held(store, [small, *large, new]) == [True, False, True, True]


def test_an_upload_expires_and_is_of_one_kind(monkeypatch):
    store = UploadStore()
    monkeypatch.setattr(uploads, "KEPT_SECONDS", -1)
    old = add(store, Visitor("a", ""))
    monkeypatch.undo()
    new = add(store, Visitor("a", ""))
    assert (store.get(KIND, new).content, store.find("tokenizer", new)) == ("content", None)
    with pytest.raises(ExpiredError, match="Your notes have expired: uploads last 12 hours"):
        store.get(KIND, old)
