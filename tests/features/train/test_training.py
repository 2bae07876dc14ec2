import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st
from tokenizers import Tokenizer

from tests.support import texts
from tokviz import InputError
from tokviz.algorithms.bpe import merge_by_rank
from tokviz.algorithms.unigram import build_lattice, viterbi
from tokviz.algorithms.wordpiece import match_longest
from tokviz.features.train.command import training_record
from tokviz.features.train.corpus import read_corpus, word_splitter
from tokviz.features.train.options import CORPORA
from tokviz.features.train.script import script_for
from tokviz.features.train.tokenizer_file import tokenizer_json, unknown_token
from tokviz.features.train.training import Setup, first_difference, train
from tokviz.tokenizers.byte_spelling import spell
from tokviz.tokenizers.split import Options, split_text
from tokviz.tokenizers.tokenizer_files import from_bytes

LOW, HUG, STEMS = (CORPORA[key]["text"] for key in ("low", "hug", "morphology"))
ALGORITHMS = ["bpe", "wordpiece", "unigram"]
RULES = ["whitespace", "gpt2", "sentencepiece"]
EXPORTABLE = [
    *(Setup(algorithm, words=rule, limit=25) for algorithm in ALGORITHMS for rule in RULES),
    *(Setup(unit="bytes", words=rule, limit=25) for rule in RULES),
    *(Setup(unit=unit, marker="_", limit=25) for unit in ("characters", "bytes")),
]


def merges(text, **options):
    steps = training_record(train(text, Setup(**options)))["steps"]
    return [f"{step['left']}+{step['right']} {step['count']}" for step in steps]


def test_the_classic_example():
    expected = "e+s 9, es+t 9, est+_ 9, l+o 7, lo+w 7, n+e 6, ne+w 6, new+est_ 6, low+_ 5, w+i 3"
    running = " ".join(["low"] * 5 + ["lower"] * 2 + ["newest"] * 6 + ["widest"] * 3)
    for text in (LOW, running):
        assert ", ".join(merges(text, marker="_", limit=10)) == expected
    assert merges("low low low lower lowest", limit=3) == ["l+o 5", "lo+w 5", "low+e 2"]
    assert merges(LOW, marker="</w>", limit=3)[-1] == "est+</w> 9"


def test_wordpiece_parts_from_bpe_at_the_first_step():
    bpe, wordpiece = (train(HUG, Setup(algorithm, limit=3)) for algorithm in ALGORITHMS[:2])
    assert training_record(wordpiece)["steps"][0]["score"] == 1 / 20
    assert first_difference(wordpiece, bpe) == 0
    assert (
        first_difference(*(train("abc", Setup(algorithm)) for algorithm in ALGORITHMS[1::-1]))
        is None
    )


def test_each_way_to_stop():
    assert len(train(LOW, Setup(stop="vocab_size", limit=13)).vocabulary) == 13
    assert len(train(LOW, Setup(unit="bytes", stop="vocab_size", limit=258)).steps) == 2
    assert merges(LOW, stop="min_count", limit=7)[-1] == "lo+w 7"
    assert "every word is one symbol" in train(LOW, Setup(limit=500)).stopped
    assert "alone are 10" in train(LOW, Setup(stop="vocab_size", limit=3)).stopped
    assert "alone are 10" in train(LOW, Setup("unigram", stop="vocab_size", limit=3)).stopped
    assert len(train(STEMS, Setup("unigram", stop="vocab_size", limit=30)).vocabulary) == 30


def test_each_way_to_find_words():
    def words(rule, unit="characters"):
        return list(read_corpus("it's  é\nok", unit, rule, "").words)

    assert words("whitespace") == ["it's", "é", "ok"]
    assert words("gpt2") == ["it", "'s", " ", " é", "\n", "ok"]
    assert words("sentencepiece") == ["▁it's", "▁", "▁é", "▁ok"]
    assert words("sentencepiece", "bytes") == ["Ġit's", "Ġ", "ĠÃ©", "Ġok"]


def test_events_are_whole_symbols():
    log = "LOGIN VIEW_PAGE OUT\nLOGIN VIEW_PAGE"
    assert merges(log, unit="events", marker="_", limit=2) == [
        "LOGIN+VIEW_PAGE 2",
        "LOGIN VIEW_PAGE+OUT 1",
    ]
    assert merges(log, unit="events", algorithm="wordpiece", limit=1) == ["LOGIN+##VIEW_PAGE 2"]


@pytest.mark.parametrize(
    "saved",
    [
        "café\t5\r\nlow\t2\r\n\r\n",
        "word,count\ncafé,5\nlow,2",
        'Word;Frequency\r\n"café"; 5 \r\nlow;2\r\nnever;0',
        "sep=,\nExported today\nid,Count,Word,\n1,5.0,café,\n,,,\n2,２,low,\n,7,Total,",
        "```\nword\tfreq\n---\t---\ncafé\t5E+00\nlow\t2\n```",
        "café 5\nlow 2",
        "café,5,\nlow,2,",
        "café 5\nlow  2",
        "  café   5\n  low    2",
        "\tcafé\t5\n\tlow\t2",
        "café\t\t5\nlow 2",
        "café\u00a05\nlow\u30002",
        "café: 5\nlow:2",
        "café:\t5\nlow:\t2",
        "café: 3\nlow 2\ncafé: 2",
        "Wort;Anzahl\ncafé;5,0\nlow;2\nSumme;7",
        "sep=;\nAnzahl;Wort\n5;café\n2;low",
        "café 3\nlow: 2\ncafé 1\ncafé, 1",
        "Wort;Anzahl;\ncafé;5;\nlow;2;",
        "word  count\ncafé  5\nlow   2",
        "| word | count |\n|:--|--:|\n| café | 5 |\n| low | 2 |",
        "      5 café\n      2 low",
        "cafe\u0301\t3\nlow\t2\ncafé\t2",
    ],
)
def test_a_table_as_people_save_it(saved):
    assert read_corpus(saved, "characters", "whitespace", "").words == {"café": 5, "low": 2}


@pytest.mark.parametrize(
    "saved", ["a;1.000\nb;2", "a\t1 000\nb\t2", "a 1,000\nb 2", "a: 1,000\nb: 2"]
)
def test_a_count_in_groups_of_three(saved):
    assert read_corpus(saved, "characters", "whitespace", "").words == {"a": 1000, "b": 2}


@pytest.mark.parametrize(
    ("saved", "line"),
    [
        ("hug 10\npug 5x\npun 12", 2),
        ("hug 10\n\npug five\npun 12", 3),
        ("hug;10\npug;about 5\npun;12", 2),
        ("hug 1O\npug 5", 1),
        ("hug ten\npug 5\npun 12", 1),
        ("hug,10\npug,5\npun", 3),
        ("hug: 10\npug: -5\npun: 12", 2),
        ("hug\t1.000\npug\t5", 1),
        ("Wort;Anzahl\nhug;10\npug;x", 3),
    ],
)
def test_a_mistyped_count_is_named_by_its_line(saved, line):
    with pytest.raises(InputError, match=f"Line {line} of the table"):
        read_corpus(saved, "characters", "whitespace", "")


@pytest.mark.parametrize(
    "text",
    [
        "hug 10",
        "1,000\n2,500",
        "1 apple\n2 pears",
        "Meet at 10:30\nLeave at 11:45",
        "Chapter 1\nIt was a dark night.",
        "x = 1\ny = 2",
    ],
)
def test_running_text_with_numbers_is_no_table(text):
    assert read_corpus(text, "characters", "whitespace", "").table is None


@pytest.mark.parametrize("rule", RULES)
def test_text_as_people_save_it(rule):
    clean, saved = ("one é\n  two", "one e\u0301 \r\n  two\r\n\r\n")
    assert read_corpus(saved, "bytes", rule, "") == read_corpus(clean, "bytes", rule, "")
    assert not read_corpus("1,000", "bytes", rule, "").table


@pytest.mark.parametrize(
    ("text", "setup", "message"),
    [
        (" \n", Setup(), "no words"),
        ("a\t0", Setup(), "no words"),
        ("word,count\na,1\nb,n/a", Setup(), "Line 3 of the table has “n/a”"),
        ("snake_case", Setup(marker="_"), "“_” occurs in the corpus"),
        ("A _ B", Setup(unit="events", marker="_"), "occurs in the corpus"),
        ("a", Setup(marker="a b"), "visible characters"),
        ("a", Setup("wordpiece", marker="_"), "without an end-of-word marker"),
        ("a", Setup(limit=-1), "1 or more"),
        ("a", Setup(limit=2_001), "limit is 2,000 merges"),
        ("a", Setup("unigram", stop="vocab_size", limit=9_999), "limit is 2,000 pieces"),
        ("a\t99999999999", Setup(), "50,000,000 symbols"),
        ("\ud83e", Setup(), "lone surrogate"),
    ],
    ids=range(12),
)
def test_what_is_refused(text, setup, message):
    with pytest.raises(InputError, match=message):
        script_for(text, setup)


@pytest.mark.parametrize("algorithm", ALGORITHMS)
@pytest.mark.parametrize(
    "text", ["a", "aaaa", "🦊🦊 👩‍🔬 🦊", "## ##a a##", "▁ a▁b", "ab" * 3_000], ids=range(6)
)
def test_odd_corpora_end_sensibly(algorithm, text):
    training = train(text, Setup(algorithm, limit=500))
    tokenizer = Tokenizer.from_str(tokenizer_json(training))
    assert tokenizer.get_vocab_size() == len(training.vocabulary) + 1
    assert (
        len(training.vocabulary) not in tokenizer.encode(text[:900]).ids or algorithm == "wordpiece"
    )
    assert script_for(text, training.setup)["stopped"] == training.stopped


def own_encoding(training, text):
    """By the project's algorithms, from the training's steps and not from the exported file."""
    setup, vocabulary = training.setup, training.vocabulary
    unknown, pieces = unknown_token(setup, vocabulary), []
    splitter = word_splitter(setup.words, setup.unit)
    for found, _ in splitter.pre_tokenize_str(unicodedata.normalize("NFC", text)):
        word = (spell(found.encode()) if setup.unit == "bytes" else found) + setup.marker
        if setup.algorithm == "bpe":
            ranks = {step.winner[:2]: rank for rank, step in enumerate(training.steps)}
            cut = [p.symbol for p in merge_by_rank(word, lambda *pair, r=ranks: r.get(pair)).pieces]
        elif setup.algorithm == "wordpiece":
            cut = [match.piece for match in match_longest(word, vocabulary.__contains__)]
            cut = [unknown] if None in cut else cut
        else:
            edges = build_lattice(word, vocabulary.get, 10, min(vocabulary.values()) - 10)
            path = viterbi(edges).path
            fused = [
                b
                for a, b in zip([None, *path], path, strict=False)
                if not (a and a.unknown and b.unknown)
            ]
            cut = [word[edge.start : edge.end] for edge in fused]
        pieces += [piece if piece in vocabulary else unknown for piece in cut]
    return pieces


@pytest.mark.parametrize(
    "setup", EXPORTABLE, ids=lambda s: f"{s.algorithm}-{s.unit}-{s.words}{s.marker}"
)
def test_an_export_splits_unseen_text_as_our_encoder_does(setup, tmp_path):
    from transformers import PreTrainedTokenizerFast

    training = train(STEMS + " é 🦊🦊", setup)
    (path := tmp_path / "tokenizer.json").write_text(tokenizer_json(training), encoding="utf-8")
    library = Tokenizer.from_file(str(path))
    wrapped = PreTrainedTokenizerFast(tokenizer_file=str(path))
    ours = from_bytes("trained", path.read_bytes())
    unseen = st.lists(
        st.sampled_from([*STEMS.split(), " ", " ", "re", "ing", "z"]) | texts, max_size=5
    )

    @given(unseen.map("".join).filter(lambda text: "<unk>" not in text and "[UNK]" not in text))
    def check(text):
        ids = library.encode(text).ids
        assert [library.id_to_token(i) for i in ids] == own_encoding(training, text)
        assert wrapped.encode(text) == split_text(ours, text, Options()).spans.ids.tolist() == ids

    check()
    if setup.marker or setup.words != "whitespace" or setup.algorithm == "wordpiece":
        assert library.decode(library.encode("walk replayed").ids) == "walk replayed"


@pytest.mark.parametrize(
    "setup", [Setup(unit="events"), Setup(marker="</w>"), Setup(marker="_", words="gpt2")]
)
def test_a_setup_that_the_format_cannot_hold_says_so(setup):
    with pytest.raises(InputError, match="cannot hold this"):
        tokenizer_json(train("A B", setup))
