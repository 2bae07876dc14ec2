import hashlib

import pytest

from devtools import cldr, published_totals
from devtools.flores_figures import vocabulary_of
from tests.support import SUBWORD_NAMES, engine, flores_archive, flores_sentences, flores_text
from tokviz.features.languages.study import Study
from tokviz.features.languages.tally import provenance, shipped_tallies, tally
from tokviz.files import flores
from tokviz.tokenizers import catalogue
from tokviz.translations.parallel import phrasebook, unpack
from tokviz.translations.registry import WIDELY_SPOKEN, known


def premium(name, code, reference="eng_Latn"):
    return Study().premiums(name, reference, intervals=True)[code]


@pytest.mark.parametrize(
    ("name", "code", "expected"),
    [
        ("gpt2", "hin_Deva", 7.428),
        ("cl100k_base", "hin_Deva", 4.776),
        ("llama3", "hin_Deva", 2.529),
        ("o200k_base", "hin_Deva", 1.575),
        ("cl100k_base", "shn_Mymr", 14.986),
    ],
)
def test_known_premiums(name, code, expected):
    found = premium(name, code)
    assert round(found.usable, 3) == expected
    assert found.low < found.usable < found.high < found.low * 1.03


def test_english_total():
    assert premium("cl100k_base", "eng_Latn").tokens == 52_983


def test_t5_does_not_make_chinese_look_cheap():
    found = premium("t5-small", "zho_Hans")
    assert (round(found.value, 2), found.is_unable, found.usable) == (0.29, True, None)
    assert found.tokens_per_word is None
    assert premium("t5-small", "deu_Latn", reference="zho_Hans").usable is None


def test_every_subword_tokenizer_is_there_with_its_vocabulary():
    record = provenance()["tokenizers"]
    assert (list(record), len(known())) == (SUBWORD_NAMES, 204)
    for name in SUBWORD_NAMES:
        entry = catalogue.find(name)
        assert record[name]["vocabulary"] == vocabulary_of(entry)


@pytest.mark.parametrize("name", SUBWORD_NAMES)
def test_they_equal_a_fresh_measurement(name):
    """Two sentences of every language, and all of one or two, which differ by tokenizer."""
    stored, sample = shipped_tallies(name), flores_sentences(2)
    _, counts = engine(name).encode_many([line for lines in sample.values() for line in lines])
    assert counts.tolist() == [n for code in sample for n in stored[code].tokens[:2].tolist()]
    codes = list(known())[SUBWORD_NAMES.index(name) * 5 :: 102]
    for code in codes if engine(name).has_ids else codes[:1]:  # ctok takes seconds over each.
        fresh = tally(engine(name), unpack(flores_text().columns[code]))
        assert fresh.tokens.tolist() == stored[code].tokens.tolist()
        assert fresh.totals() == stored[code].totals()


def test_they_are_of_this_corpus_whose_flaws_are_as_stated():
    columns = flores_text().columns
    digest = hashlib.sha256(b"".join(columns.values())).hexdigest()
    assert digest == provenance()["sentences_sha256"]

    def shared(first, second):
        return sum(map(str.__eq__, unpack(columns[first]), unpack(columns[second])))

    assert shared("bam_Latn", "kik_Latn") == 117
    assert shared("ars_Arab", "arb_Arab") / 2009 == pytest.approx(2 / 3, abs=0.005)


def test_the_published_totals_are_reproduced():
    if not published_totals.TABLE.is_file():
        pytest.skip("flores_published_totals.csv is not in ../shared/reference")
    expected, files = published_totals.published(), flores.read(flores_archive(), whole=True)
    sample = list(expected)[::41]
    assert (len(expected), len({name for name, _ in sample})) == (612, 3)
    for name, code in sample:
        assert published_totals.total(engine(name), files[code]) == expected[name, code]


def test_names_and_speakers_are_cldrs():
    assert cldr.describe(list(known())) == list(known().values())
    assert len({language.name for language in known().values()}) == 204
    assert all(language.regions and language.script for language in known().values())


def test_the_phrasebook_covers_the_opening_languages():
    book = phrasebook()
    assert {len(set(unpack(column))) for column in book.columns.values()} == {8}
    assert len(book.columns) == 25
    assert set(WIDELY_SPOKEN) <= book.columns.keys()
