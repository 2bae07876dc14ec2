import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support import options, split, texts
from tokviz import InputError
from tokviz.features.compare.versions import (
    SavingsView,
    check_version,
    compare_versions,
    savings_csv,
    verdict,
)


def versions(before, after, name="cl100k_base", **chosen):
    return compare_versions(split(name, before, **chosen), split(name, after, **chosen))


def numbers(result):
    return [tuple(line and line.number for line in pair[:2]) for pair in result.pairs]


@pytest.mark.parametrize("name", ["cl100k_base", "mistral-v1", "bert-base-uncased", "t5-small"])
@given(lines=st.lists(texts, max_size=5), other=texts, chosen=options, data=st.data())
def test_the_lines_add_up_to_the_totals(name, lines, other, chosen, data):
    revised = data.draw(st.lists(st.sampled_from([other, *lines]), max_size=5))
    result = versions("\n".join(lines), "\n".join(revised), name, **chosen._asdict())
    for side, whole in enumerate((result.before, result.after)):
        own = [pair[side] for pair in result.pairs if pair[side]]
        assert sum(line.tokens for line in own) == len(whole)
        assert b"".join(whole.data[line.start : line.end] for line in own) == whole.data
    assert sum(pair.saved for pair in result.pairs) == result.saved
    view = SavingsView(result)
    assert len([view.parts(block) for block in view.blocks_from(0)]) == len(result.pairs)


def test_a_changed_line_meets_the_line_that_it_came_from():
    result = versions(
        "Hello!\nPlease always answer politely.\nKeep this.\nNever ever invent a price.",
        "Answer politely.\nKeep this.\nA new rule: 42\nNever invent a price.",
    )
    assert numbers(result) == [(1, None), (2, 1), (3, 2), (None, 3), (4, 4)]
    assert [pair.saved for pair in result.pairs] == [2, 2, 0, -7, 1]
    assert verdict(result) == "The revision adds 2 tokens (13%)"


def test_line_ends_do_not_hide_that_a_line_is_the_same():
    result = versions("one\r\ntwo\r\n", "one\ntwo", "gpt2")
    assert [(pair.is_same, pair.saved) for pair in result.pairs] == [(True, 1), (True, 2)]


def test_lines_at_the_limit_that_all_differ():
    result = versions("a\n" * 20_000, "b\n" * 19_999)
    assert numbers(result)[-2:] == [(19_999, 19_999), (20_000, None)]


def test_past_the_limits():
    with pytest.raises(InputError, match="The revision is over the limit of 20,000 lines"):
        check_version("a\n" * 20_001, "The revision")
    with pytest.raises(InputError, match="over the 1 MB limit"):
        check_version("é" * 500_001, "The original")


def test_the_csv():
    assert savings_csv(versions("=1+1\nbye", "=1+1")).splitlines() == [
        "\ufeffline_before,text_before,tokens_before,line_after,text_after,tokens_after,saved",
        "1,'=1+1,5,1,'=1+1,4,1",
        "2,bye,1,,,0,1",
    ]
