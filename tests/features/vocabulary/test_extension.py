import io
import json
import re
import zipfile

import pytest
from tokenizers import AddedToken, Tokenizer, decoders, normalizers, pre_tokenizers
from transformers import PreTrainedTokenizerFast

from tests.support import HARD_CASES, engine, flores_sentences, need
from tokviz import InputError
from tokviz.features.vocabulary import extension
from tokviz.features.vocabulary.domain import clinical_sample, from_files, is_term_list, read_terms
from tokviz.features.vocabulary.extension_panel import extension_panel
from tokviz.features.vocabulary.new_tokens import extended, tokenizer_json
from tokviz.features.vocabulary.trainers import ALGORITHMS, cut_words, exported, train
from tokviz.files.bundles import File
from tokviz.tokenizers.tokenizer_files import from_bytes

SAMPLE = clinical_sample()
AWKWARD = (
    "dyspnoea, oedema (dyspnoea) oedemas x-dyspnoea dyspnoea€ dyspnoea\u0301  oedema.\n"
    "dyspnoea's dyspnoea_1 prooedema 日本 dyspnoea"
)


def ids_of(tokenizer, text):
    return tokenizer.encode_many([text])[0].tolist()


def with_terms(base, terms):
    words = [f" {term}" for term in terms]
    file = extended(base, dict(zip(words, cut_words(base, words), strict=True)))
    return from_bytes("longer", file.source.encode())


def small(kind):
    """The page's own algorithms, and the layouts of Llama 2 and of RoBERTa with a prefix space."""
    algorithm = {"llama2": "bpe", "prefix-space": "byte-bpe"}.get(kind, kind)
    tokenizer = train(algorithm, 300, [b"the quick brown fox, (a jumpy) lazy dog's seed.\n"])
    if kind == "llama2":
        marking = [normalizers.Prepend("▁"), normalizers.Replace(" ", "▁")]
        tokenizer.normalizer, tokenizer.pre_tokenizer = normalizers.Sequence(marking), None
        tokenizer.decoder = decoders.Sequence([decoders.Replace("▁", " "), decoders.Fuse()])
    if kind == "prefix-space":
        tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=True)
    return from_bytes(kind, exported(tokenizer).encode())


@pytest.mark.parametrize(
    "name",
    [
        *("t5-small", "xlm-roberta-base", "bert-base-uncased", "pythia", "gpt2"),
        *(*ALGORITHMS, "llama2", "prefix-space"),
    ],
)
def test_an_extension_does_not_change_what_text_decodes_to(name):
    base = small(name) if name in (*ALGORITHMS, "llama2", "prefix-space") else engine(name)
    longer = with_terms(base, ["dyspnoea", "oedema"])
    assert longer.decode(ids_of(longer, AWKWARD)) == base.decode(ids_of(base, AWKWARD))
    assert len(ids_of(longer, "a dyspnoea, oedema")) == len(ids_of(base, "a,")) + 2


@pytest.mark.parametrize("name", ["bert-base-uncased", "smollm2", "t5-small"])
def test_an_extension_keeps_every_id_and_gives_the_pages_count(name, tmp_path):
    base = engine(name)
    chosen = extension.ranked_terms(base, SAMPLE.terms, SAMPLE.held_out).chosen(30, {})
    found = extension.extend(base, chosen, SAMPLE.held_out)
    content = extension.extended_files(base, chosen, zipped=True)
    zipfile.ZipFile(io.BytesIO(content)).extractall(tmp_path)
    theirs = PreTrainedTokenizerFast(tokenizer_file=str(tmp_path / "tokenizer.json"))
    rows = json.loads((tmp_path / "new_tokens.json").read_bytes())
    old = Tokenizer.from_str(tokenizer_json(base))
    assert old.get_vocab().items() <= theirs.get_vocab().items()
    assert len(theirs) == old.get_vocab_size() + len(rows) == old.get_vocab_size() + 30
    assert len(theirs(SAMPLE.held_out, add_special_tokens=False)["input_ids"]) == found.after
    assert theirs("")["input_ids"] == old.encode("").ids
    assert found.after < found.before
    for row in rows:
        assert theirs(row["token"], add_special_tokens=False)["input_ids"] == [row["id"]]
        assert old.encode(row["token"], add_special_tokens=False).ids == row["mean_of_ids"]


@pytest.mark.parametrize("name", ["cl100k_base", "llama3"])
def test_a_tiktoken_vocabulary_keeps_its_ids_as_a_tokenizer_json(name):
    base = engine(name)
    longer = with_terms(base, ["dyspnoea"])
    texts = [case["text"] for case in HARD_CASES] + ["1234567 a  \nb  \n  "]
    texts += [lines[0] for lines in flores_sentences(1).values()]
    assert longer.encode_many(texts)[0].tolist() == base.encode_many(texts)[0].tolist()
    assert (longer.specials, longer.opening_ids) == (base.specials, base.opening_ids)
    assert ids_of(longer, " dyspnoea") == [base.vocab_size]


def test_a_tokenizer_that_has_added_terms_already_keeps_them():
    old = Tokenizer.from_file(str(need("t5-small")))
    old.add_tokens([AddedToken(" dyspnoea", normalized=False)])
    longer = with_terms(from_bytes("earlier", old.to_str().encode()), ["oedema"])
    assert ids_of(longer, " dyspnoea oedema") == [32_100, 32_101]


def test_the_steps_of_a_bpe_that_takes_no_added_token_are_counted():
    base = small("bpe")
    (term,) = chosen = extension.listed_terms(base, ["oedema"], "").terms
    assert extension.extend(base, chosen, "").new_tokens == len(term.old_ids) - 1 > 1


@pytest.mark.parametrize("top", [1, 50])
def test_the_rows_add_up_to_the_expected_saving_on_the_held_out_part(top):
    base = engine("bert-base-uncased")
    listed = extension.ranked_terms(base, SAMPLE.terms, SAMPLE.held_out)
    found = extension.extend(base, listed.chosen(top, {}), SAMPLE.held_out)
    html = extension_panel(SAMPLE, "BERT", listed, found, 768).html
    rows = re.findall(r" checked> (\w+)</label>.*?<td>(\d+)</td><td>([\d,]+)</td>", html)
    assert len(rows) == top
    for word, uses, _ in rows:
        assert int(uses) == len(re.findall(rf"\b{word}\b", SAMPLE.held_out.lower()))
    total = sum(int(saving) for _, _, saving in rows)
    assert f"Expected saving</dt><dd>{total:,}<" in html
    assert top > 1 or total == found.before - found.after == 84


def test_a_term_that_breaks_up_another_word_is_reported():
    base, text = engine("smollm2"), "a tachy dyspnoea tachycardia"
    listed = extension.ranked_terms(base, {" tachy": 90, " dyspnoea": 5}, text)
    found = extension.extend(base, listed.chosen(1, {" dyspnoea": True}), text)
    assert [term.text for term in found.chosen] == [" tachy", " dyspnoea"]
    assert [(each.term, each.word) for each in found.breakages] == [(" tachy", " tachycardia")]


def test_a_term_that_costs_more_inside_other_words_than_it_saves_is_not_ticked():
    listed = extension.ranked_terms(engine("smollm2"), {" internat": 20, " international": 90}, "")
    assert ([term.text for term in listed.terms], listed.chosen(5, {})) == ([" internat"], [])


@pytest.mark.parametrize("name", ["mistral-v1", "bytes", "words"])
def test_an_engine_that_cannot_be_extended_says_what_can(name):
    with pytest.raises(InputError, match=r"cannot be extended.*from the list"):
        extension.check_extensible(engine(name), name)


def test_own_terms_are_counted_whole_or_left_out_with_the_reason():
    typed, text = ["atrial fibrillation", "HbA1c", "cat", "🦊"], "in atrial fibrillation, HbA1c"
    listed = extension.listed_terms(engine("smollm2"), typed, text)
    assert [(t.text, t.uses) for t in listed.terms[:2]] == [(f" {term}", 1) for term in typed[:2]]
    listed = extension.listed_terms(engine("bert-base-uncased"), typed, text)
    assert [term.text for term in listed.terms] == ["atrial", "fibrillation", "hba1c"]
    assert listed.phrases == ["atrial fibrillation"]
    assert listed.left_out == {"each is one token already": ["cat"], "it cannot spell them": ["🦊"]}
    assert extension.listed_terms(engine("bert-base-uncased"), ["C++"], text).phrases == ["C++"]


@pytest.mark.parametrize(
    "typed",
    [
        "estoppel\nres judicata\n1,25-diol\nestoppel\n",
        'estoppel, "res judicata"; 1,25-diol',
        "estoppel,12\r\nres  judicata\t3\r\n1,25-diol;1,200\r\n",
        "- estoppel\n\n2. res judicata\n• 1,25-diol",
    ],
)
def test_lists_as_people_write_them(typed):
    assert read_terms(typed) == ["estoppel", "res judicata", "1,25-diol"]


@pytest.mark.parametrize("count", [3, 300])
def test_an_uploaded_list_is_taken_for_one(count):
    terms = [f"term{n}" for n in range(count)]
    domain = from_files([File("terms.txt", "\r\n".join(terms).encode())], None).content
    assert read_terms(domain.term_list) == terms


def test_running_text_and_code_are_no_list():
    code = "".join(f"def f{n}():\n    x{n} = y\n" for n in range(50))
    chinese = "\n".join(flores_sentences(50)["zho_Hans"])
    assert not any(map(is_term_list, [SAMPLE.held_out, code, chinese, "view\ncart\n" * 20, ""]))
