import pytest

from tokviz import InputError
from tokviz.runtime.typed_numbers import (
    PriceForm,
    typed_count,
    typed_number,
    typed_rates,
    typed_tokens,
)


@pytest.mark.parametrize("typed", ["10%", "$10", "10x", "10 cats", "1,5", "10²", "1.000", "2.5"])
def test_a_count_is_never_a_part_of_what_was_typed(typed):
    with pytest.raises(InputError, match=r"^The size is “"):
        typed_count(typed, "The size", 10**6)


def test_a_field_takes_its_own_unit_and_no_other():
    assert typed_number("$2.50", "The price", 100, "$") == 2.5
    with pytest.raises(InputError, match=r"The price is “2\.5%”"):
        typed_number("2.5%", "The price", 100, "$")


def test_a_percentage_is_of_the_whole():
    amounts = [typed_tokens(typed, "It", 256, "the size") for typed in ("10%", "10", "12.5 %")]
    assert amounts == [25, 10, 32]
    with pytest.raises(InputError, match="of the window, which is not known"):
        typed_tokens("10%", "It", None, "the window")


def test_a_count_may_name_its_unit_and_a_window_is_never_nothing():
    assert typed_count("2,000 tokens", "The size", 10**6) == 2000
    with pytest.raises(InputError, match="must be above 0"):
        typed_rates(PriceForm(window="0"), "It")
