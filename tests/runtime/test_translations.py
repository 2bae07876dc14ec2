import pytest

from tests.sessions import run
from tests.support import flores_archive
from tokviz.files import flores
from tokviz.files.bundles import File
from tokviz.runtime.failures import OfferError
from tokviz.runtime.flores import flores_sentences
from tokviz.runtime.session import Orders, Services, Session
from tokviz.runtime.translations import TRANSLATIONS


def test_an_upload_is_named_after_its_files():
    files = [File("en.txt", b"Good morning\n"), File("de.txt", b"Guten Morgen\n")]
    upload = TRANSLATIONS.read(files, None)
    assert (upload.title, upload.content.rows) == ("your 2 files", 1)
    assert upload.content.languages.keys() == {"eng_Latn", "deu_Latn"}


def test_flores_is_fetched_once_and_only_when_the_user_agrees(monkeypatch):
    copies, services = [flores_archive()], Services()
    monkeypatch.setattr(flores, "find", lambda: None)
    monkeypatch.setattr(flores, "fetch", lambda progress: copies.pop())
    with pytest.raises(OfferError) as offer:
        run(flores_sentences(Session(services), "This view needs it"))
    assert offer.value.answer["offer"]["text"].startswith("This view needs it")
    text = run(flores_sentences(Session(services, Orders(go=True)), ""))
    assert text.rows == 2009
    assert run(flores_sentences(Session(services), "")) is text
