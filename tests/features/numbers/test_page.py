import pytest

from tests.sessions import answer, export
from tests.support import MARKUP, engine, need
from tokviz import InputError
from tokviz.features.numbers.groups import cut, patterns
from tokviz.features.numbers.options import Options
from tokviz.tokenizers.catalogue import title_of


def panel(name, text="", **options):
    need(name)
    return answer("numbers", text=text, tokenizer=[name], **options)["panel"]


@pytest.mark.parametrize(
    ("name", "whole", "first", "seven"),
    [("gpt2", "907", "521", "123|45|67"), ("cl100k_base", "1,000", "1,000", "123|456|7")],
)
def test_known_splits(name, whole, first, seven):
    assert panel(name, view="map", from_="0", to="9,999")["finding"] == (
        f"{title_of(name)} holds {whole} of the integers 0 to 9,999 as one token, "
        f"and first splits {first}"
    )
    assert cut("1234567", *patterns(engine(name), ["1234567"])) == seven


def test_a_sign_of_its_own_is_told():
    found = panel("cl100k_base", view="map", from_="-5", to="5")
    assert ("the digits of all" in found["finding"], found["caveats"][0][:9]) == (True, "5 of them")


def test_typed_text_stays_text():
    for text in (MARKUP[-40:].replace("=x", ""), "<img>"):
        assert "<img" not in panel("gpt2", text)["html"]


@pytest.mark.parametrize(
    ("choices", "message"),
    [
        ({"view": "map", "from": "5", "to": "100005"}, "it can go to 100,004"),
        ({"view": "map", "from": "5", "to": "4"}, "below"),
        ({"view": "map", "from": "1.5", "to": "4"}, "“From” is “1.5”"),
        ({"view": "arithmetic", "a": "1", "b": "-1"}, "second number is negative"),
        ({"view": "arithmetic", "a": "9" * 19}, "18 digits"),
        ({"view": "arithmetic", "a": "2²"}, "“2²”"),
        ({"text": "1\n" * 51}, "51 numbers"),
        ({"text": "1\n\n" + "2" * 41}, "Line 3"),
    ],
)
def test_bad_input_is_named(choices, message):
    with pytest.raises(InputError, match=message):
        panel("cl100k_base", **choices)
    with pytest.raises(InputError, match=message):
        Options.from_link(choices.items()).check()


def test_a_link_maps_one_of_its_own_tokenizers():
    rows = [("tokenizer", "gpt2"), ("tokenizer", "cl100k_base")]
    Options.from_link([*rows, ("map", "gpt-4")]).check()
    with pytest.raises(InputError, match="map cannot be “llama3”"):
        Options.from_link([*rows, ("map", "llama3")]).check()


def test_a_tokenizer_that_fails_is_left_out():
    options = {"view": "map", "map": "upload:gone", "from": "999", "to": "1000"}
    both = {"tokenizer": ["upload:gone", "cl100k_base"], **options}
    assert answer("numbers", **both)["panel"]["finding"].startswith("GPT-4 holds 1 of")
    assert export("numbers", "chart", **both).chart["data"][0]["type"] == "heatmap"
    assert export("numbers", "csv", **both).splitlines()[1:] == [
        "GPT-4,999,1,999",
        "GPT-4,1000,2,100|0",
    ]
    with pytest.raises(InputError, match="No tokenizer here"):
        answer("numbers", tokenizer=["upload:gone"])
