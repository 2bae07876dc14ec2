import io
import json
import zipfile

import openpyxl
import pytest

from tokviz import InputError, _limits
from tokviz.files.bundles import File
from tokviz.translations.naming import labels_for, recognize
from tokviz.translations.own_text import from_files, from_typed
from tokviz.translations.parallel import unpack
from tokviz.translations.registry import known

EN = ["Hello, world", "zero", 'He said "no" twice; then he left.']
DE = ["Grüß dich, Welt", "null", "Er sagte zweimal „Nein“; dann ging er für immer."]
CLEAN = {"eng_Latn": EN, "deu_Latn": DE}
ROWS = [*zip(EN, DE, strict=True)]


def read(files):
    return from_files(
        [File(name, c if isinstance(c, bytes) else c.encode()) for name, c in files.items()]
    )[0]


def columns(files):
    return {code: unpack(column) for code, column in read(files).columns.items()}


def table(rows, delimiter=",", end="\n"):
    quoted = (('"' + str(cell).replace('"', '""') + '"' for cell in row) for row in rows)
    return "".join(delimiter.join(row) + end for row in quoted)


def workbook(*sheets):
    book, buffer = openpyxl.Workbook(), io.BytesIO()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(buffer)
    return buffer.getvalue()


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def po(translations, language="de", more="", charset="UTF-8"):
    head = f'msgid ""\nmsgstr ""\n"Language: {language}\\n"\n"Content-Type: charset={charset}\\n"\n'
    quote = json.JSONEncoder(ensure_ascii=False).encode
    pairs = zip(EN, translations, strict=True)
    return head + "".join(f"\nmsgid {quote(a)}\nmsgstr {quote(b)}\n" for a, b in pairs) + more


def keyed(texts):
    return {"a": texts[0], "b": {"c": texts[1], "d": [texts[2]]}, "count": 3}


WIDE = [("English", "German"), *ROWS]
NUMBERED = [(n, *row) for n, row in enumerate(ROWS)]
LONG = [(f"k{n}", c, text) for c, each in (("en", EN), ("de", DE)) for n, text in enumerate(each)]
FORMS = {
    "csv": {"t.csv": table(WIDE)},
    "semicolons and a BOM": {"t.csv": "\ufeff" + table(WIDE, ";", "\r\n")},
    "a declared delimiter": {"t.csv": "sep=;\r\n" + table(WIDE, ";")},
    "Excel's Unicode text": {"t.txt": table(WIDE, "\t", "\r\n").encode("utf-16")},
    "a legacy encoding": {"t.csv": table(WIDE).encode("cp1252")},
    "old Mac line ends": {"t.csv": table(WIDE, end="\r")},
    "unquoted TSV": {"t.tsv": "".join(f"{a} \t {b}\n" for a, b in WIDE)},
    "a title and blank rows": {"t.csv": "English and German, 2026\n,\n" + table(WIDE, end="\n,\n")},
    "a repeated heading": {"t.csv": table([*WIDE[:2], WIDE[0], *WIDE[2:]])},
    "an id column": {"t.csv": table([("id", "en-US", "de_DE"), *NUMBERED])},
    "pandas's index": {"t.csv": table([("", "eng_Latn", "Deutsch"), *NUMBERED])},
    "notes": {"t.csv": table([("Context", "DE", "en"), *(("On the page", b, a) for a, b in ROWS)])},
    "the long form": {"t.csv": table([("key", "Locale", "Text"), *LONG])},
    "the long form without keys": {"t.csv": table([("lang", "text"), *(r[1:] for r in LONG)])},
    "the long form with two names for one language": {
        "t.csv": table([("key", "lang", "text"), ("k0", "English", EN[0]), *LONG[1:]])
    },
    "a translation tool's export": {
        "t.csv": table([("en", "language", "translation"), *((a, "de", b) for a, b in ROWS)])
    },
    "row numbers and keys in the long form": {
        "t.csv": table(
            [("id", "sentence_id", "lang", "text"), *((n, *r) for n, r in enumerate(LONG))]
        )
    },
    "pandas's melt": {"t.csv": table([("key", "variable", "value"), *LONG])},
    "columns about a language": {
        "t.csv": table(
            [
                ("Sr.", "English (chars)", "German (notes)", *WIDE[0]),
                *((n, 9, "Be brief", a, b) for n, a, b in NUMBERED),
            ]
        )
    },
    "names over codes": {
        "t.csv": table([("Source:", "English", "German"), WIDE[0], ("en", "de"), *ROWS])
    },
    "two batches": {"a.csv": table([("en", "de"), ROWS[0]]), "b.csv": table([WIDE[0], *ROWS[1:]])},
    "a bare column in each file": {"en.csv": table(zip(EN)), "de.csv": table(zip(DE))},
    "a workbook": {
        "t.xlsx": workbook([["Read me"]], [["Strings"], [], ("No.", *WIDE[0]), *NUMBERED])
    },
    "text files": {"app_en.txt": "\n".join(EN), "German.txt": "\r\n".join([*DE, "", ""])},
    "double-spaced text": {"corpus.en": "\n".join(EN), "corpus.de": "\n\n".join(DE)},
    "JSON": {"en.json": json.dumps(keyed(EN)), "de.json": json.dumps(keyed(DE), sort_keys=True)},
    "one JSON": {"de/all.json": json.dumps({"de": keyed(DE), "en": keyed(EN)})},
    "JSON by key": {"all.json": json.dumps({f"k{n}": {"en": a, "de": b} for n, a, b in NUMBERED})},
    "JSON records": {"all.json": json.dumps([{"en": a, "de": b} for a, b in ROWS])},
    "JSON with notes": {
        f"{code}/messages.json": json.dumps(
            {f"k{n}": {"message": t, "description": "A note"} for n, t in enumerate(texts)}
            | {"@k0": {"description": "Flutter's"}}
        )
        for code, texts in (("en", EN), ("de", DE))
    },
    "a ZIP of namespaces": {
        "locales.zip": zipped(
            {
                f"locales/{code}/{space}.json": json.dumps({"title": text})
                for code, texts in (("en", EN), ("de", DE))
                for space, text in zip(("ban", "desktop", "menu"), texts, strict=True)
            }
            | {"__MACOSX/._x": "junk", "README.md": "About"}
        )
    },
    "JSON Lines": {
        "all.jsonl": "\n".join(json.dumps({"translation": {"en": a, "de": b}}) for a, b in ROWS)
    },
    "a stale gettext header": {"de.po": po(DE, "en")},
    "gettext": {"messages.po": po(DE, more='\n#~ msgid "Old"\n#~ msgstr "Alt"\n')},
    "gettext in its declared charset": {"de.po": po(DE, "", charset="cp1250").encode("cp1250")},
}


@pytest.mark.parametrize("form", FORMS)
def test_a_file_as_people_save_it_reads_as_a_clean_one(form):
    assert columns(FORMS[form]) == CLEAN


@pytest.mark.parametrize(
    ("code", "headings"),
    [
        ("hin_Deva", "Hindi|hi|hi-IN|hi_IN|hin_Deva|HIN|हिन्दी|Hindi (India)|text_hi|Target (hi)"),
        ("zho_Hans", "Chinese|zh|zh-CN|Mandarin|Simplified Chinese"),
        ("zho_Hant", "zh-TW|zh-Hant|Chinese (Traditional)|Chinese (Taiwan)"),
        ("arb_Arab", "Arabic|ar|ar-EG"),
        ("pes_Arab", "fa|fa-IR|Farsi"),
        ("prs_Arab", "fa-AF|Dari"),
        ("nob_Latn", "no|nb|Norwegian"),
        (None, "key|Label|Total|English to Hindi|English;Hindi|Klingon|src|sentence_id"),
    ],
)
def test_headings(code, headings):
    assert {(found := recognize(each)) and found.code for each in headings.split("|")} == {code}


def test_every_flores_code_and_name_is_its_own_language():
    assert [
        c for c, each in known().items() if not recognize(c) == recognize(each.name) == each
    ] == []


@pytest.mark.parametrize(
    "pattern",
    [
        "{}/LC_MESSAGES/django.po",
        "app_{}.arb",
        "corpus.en-hi.{}",
        "translations-de/messages.{}.json",
        "my_{}_v2.txt",
        "{}/hr.json",
        "hr/{}.json",
        "{}/pages/home/run.json",
    ],
)
def test_the_language_in_a_path_is_the_part_that_differs(pattern):
    english, hindi = labels_for([pattern.format(code) for code in ("en", "hi")])
    assert (english.language, hindi.language, english.rest) == ("en", "hi", hindi.rest)


def test_a_sparse_regional_file_does_not_take_its_languages_place():
    files = {
        "app_en_GB.json": {"a": "Hullo"},
        "app_en.json": keyed(EN),
        "app_zh_Hant_TW.json": keyed(DE),
    }
    found = columns({name: json.dumps(value) for name, value in files.items()})
    assert found == {"eng_Latn": EN, "en_GB": ["Hullo", "", ""], "zho_Hant": DE}


def test_a_blank_line_is_a_missing_translation():
    found = columns({"en.txt": "A\n\nC\nD\n", "de.txt": "a\nb\nc\n\n"})
    assert found == {"eng_Latn": ["A", "", "C", ""], "deu_Latn": ["a", "", "c", ""]}


def test_a_row_of_short_words_is_not_the_heading():
    found = columns({"t.csv": "Source,Target\nSave it,Speichern\nHi,Ja\n"})
    assert found == {"Source": ["Save it", "Hi"], "Target": ["Speichern", "Ja"]}


def test_msgids_that_are_keys_are_not_english():
    files = {
        f"{c}.po": f'msgid "btn.save"\nmsgstr "{t}"\n'
        for c, t in (("de", "Sichern"), ("fr", "Garder"))
    }
    assert columns(files) == {"deu_Latn": ["Sichern"], "fra_Latn": ["Garder"]}


def test_unknown_and_repeated_languages_keep_their_labels():
    text = read({"t.csv": "en,Klingon,pt-BR,pt-PT,id\nHi there,nuqneH jup,Oi,Olá,Halo semua\n"})
    names = [each.name for each in text.languages.values()]
    assert names == ["English", "Klingon", "Portuguese (pt-BR)", "Portuguese (pt-PT)", "Indonesian"]
    assert "kept as a label: “Klingon”" in text.notes[0]


def test_na_is_a_word_beside_words_and_a_gap_beside_a_sentence():
    found = columns({"t.csv": f"en,de,pl\nN/A,NA,null\n{EN[0] * 2},NA,Witaj\n".replace(", ", " ")})
    assert (found["deu_Latn"], found["pol_Latn"]) == (["NA", ""], ["null", "Witaj"])


def test_gettext_plurals_contexts_and_fuzzy_entries():
    more = (
        '\nmsgctxt "menu"\nmsgid "zero"\nmsgstr "Null\u2028!"\n'
        '\nmsgid "file"\nmsgid_plural "files"\nmsgstr[0] "Datei"\nmsgstr[1] "Dateien"\n'
        '\n#, fuzzy\nmsgid "Open"\nmsgstr "Zu"\n'
    )
    assert columns({"de.po": po(DE, more=more)}) == {
        "eng_Latn": [*EN, "zero", "file", "files", ""],
        "deu_Latn": [*DE, "Null\u2028!", "Datei", "Dateien", ""],
    }


def test_typed_boxes_may_be_uneven():
    text = from_typed([("English", "a\nb\nc"), ("de", "x\n\nz\n"), ("", "")])
    assert (unpack(text.columns["deu_Latn"]), text.rows) == (["x", "", "z"], 3)


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"en.txt": "a\nb\nc\n", "hi.txt": "a\nb\n"}, "en.txt has 3 lines and hi.txt has 2"),
        ({"t.csv": "en,de\na,b\nc,d,e\n"}, "t.csv: Line 3 has 3 cells"),
        ({"t.csv": 'en,de\na,b\n"c,d\ne,f\n'}, "Line 3 has a quotation mark"),
        ({"t.csv": "en,de\n"}, "no rows"),
        ({"t.csv": "en,en\na,b\n"}, "Two columns"),
        ({"t.csv": "key,lang,text\na,en,x\na,en,y\n"}, "Line 3 gives “a” a second text"),
        ({"en.json": '{"a": "b"}'}, "needs two languages"),
        ({"en.json": '{"a": "b"}', "de.json": '{"c": "d"}'}, "nothing pairs up"),
        ({"en.json": '{"a": "b",\n"c"}'}, "en.json: It is not valid JSON at line 2"),
        ({"en.json": "[" * 100_000}, "nested too deeply"),
        ({"en.json": '{"a": "\\ud800"}', "de.json": '{"a": "b"}'}, "row 1: .* lone surrogate"),
        ({"en.yml": "a: b", "de.yml": "a: c"}, "en.yml, de.yml has nothing that can be read"),
        ({"t.csv": "en,hi\nSave it,????? ????\n"}, "Hindi is mostly question marks"),
        ({"de.po": po(DE)[:-9]}, "Line 13 has a string that is not closed"),
        ({"de.po": "Hello"}, "not a valid .po file"),
        ({"t.xlsx": workbook(WIDE)[:300]}, "damaged"),
        ({"t.docx": zipped({"[Content_Types].xml": ""})}, "not a workbook"),
        ({"t.csv": b"%PDF-1.7"}, "a PDF"),
        ({"t.csv": "en,de\n" + "a,b\n" * (_limits.MAX_TRANSLATED_ROWS + 1)}, "limit of 200,000"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_refused_with_its_cause(files, message):
    with pytest.raises(InputError, match=message):
        read(files)


@pytest.mark.parametrize("part", ["en.txt", "xl/workbook.xml"])
def test_a_small_archive_that_unpacks_past_the_limit_is_refused(part):
    content = zipped({part: bytes(_limits.MAX_TRANSLATION_BYTES + 1)})
    with pytest.raises(InputError, match="Unpacked, big is over the 150 MB limit"):
        read({"big": content})
