import hashlib
import shutil
from dataclasses import replace

import pytest

from tokviz import InputError
from tokviz.files import flores
from tokviz.files.download import no_progress
from tokviz.translations.parallel import read_flores, unpack

FILES = {
    "dev/eng_Latn.dev": "One \nTwo\n",
    "devtest/eng_Latn.devtest": "Three",
    "dev/fra_Latn.dev": "\ufeffUn\r\nDeux\u2028é\r\n",
    "devtest/fra_Latn.devtest": "Trois\r\n",
}


@pytest.fixture
def folder(tmp_path):
    root = tmp_path / "data" / "flores200_dataset"
    for name, text in FILES.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(text.encode())
    return root


def packed(folder, kind):
    return folder.parent / shutil.make_archive(folder, kind, folder.parent, folder.name)


@pytest.mark.parametrize("kind", [None, "gztar", "zip"])
def test_a_copy_is_found_and_read_whatever_its_packing(folder, kind, empty_machine, monkeypatch):
    if kind:
        packed(folder, kind)
        shutil.rmtree(folder)
    monkeypatch.setenv("TOKVIZ_DATA_DIR", str(folder.parent))
    assert flores.is_copy(flores.find())
    columns = read_flores(flores.find(), whole=False).columns
    assert [*map(unpack, columns.values())] == [
        ["One ", "Two", "Three"],
        ["Un", "Deux\u2028é", "Trois"],
    ]


def test_a_copy_is_checked_by_its_structure(folder):
    with pytest.raises(InputError, match=r"dev has 2 lines, where 997 are expected"):
        read_flores(folder, whole=True)
    archive = packed(folder, "gztar")
    archive.write_bytes(archive.read_bytes()[:200])
    with pytest.raises(InputError, match="cannot be read"):
        read_flores(archive, whole=False)
    (folder / "devtest/fra_Latn.devtest").unlink()
    with pytest.raises(InputError, match=r"fra_Latn\.devtest is missing"):
        read_flores(folder, whole=False)


def test_a_download_must_have_the_pinned_hash(folder, mirror, monkeypatch):
    content = mirror.files["/flores200_dataset.tar.gz"] = packed(folder, "gztar").read_bytes()
    with pytest.raises(InputError, match="failed its hash check"):
        flores.fetch(no_progress)
    assert flores.find() is None
    pinned = replace(flores.ARCHIVE, sha256=hashlib.sha256(content).hexdigest())
    monkeypatch.setattr(flores, "ARCHIVE", pinned)
    assert flores.fetch(no_progress) == flores.find()
    assert flores.find().read_bytes() == content
