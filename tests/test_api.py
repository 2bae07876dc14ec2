import json
import subprocess
import sys

import pytest

import tokviz


def test_the_public_names():
    expected = "InputError Token Tokenization Tokenizer TokenizerError TokvizError load"
    assert tokviz.__all__ == expected.split()


def test_a_result():
    tokenizer = tokviz.load()
    result = tokenizer.tokenize("hello world")
    assert (tokenizer.name, result.count, len(result)) == ("cl100k_base", 2, 2)
    assert (result.ids, result.pieces) == ([15339, 1917], ["hello", "Ġworld"])
    assert result.tokens[1] == tokviz.Token(1917, "Ġworld", 5, 11, "text", False, False)
    assert result.to_dataframe().to_dict("records") == result.to_dict()["tokens"]
    assert json.loads(json.dumps(result.to_dict()))["count"] == 2
    assert tokenizer.decode(result.ids) == result.text
    assert "2 tokens" in result._repr_html_()
    assert result.to_html().startswith("<!doctype html>")


def test_bytes_are_not_text():
    with pytest.raises(TypeError, match="must be a str, not bytes"):
        tokviz.load("bytes").tokenize(b"a")


def test_the_core_imports_nothing_heavy():
    program = (
        "import sys, tokviz; tokviz.load().tokenize('a')._repr_html_();"
        "print({'streamlit', 'transformers', 'torch', 'pandas'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "set()\n"
