import argparse

import pytest

from tokviz.runtime.flags import add_flag, options_from_flags
from tokviz.runtime.options import PageOptions


class Options(PageOptions):
    fold: bool = True
    strip: bool = False


@pytest.mark.parametrize(
    ("flags", "values"), [([], (True, False)), (["--no-fold", "--strip"], (False, True))]
)
def test_a_switch_can_be_turned_from_its_default(flags, values):
    parser = argparse.ArgumentParser()
    for name in Options.model_fields:
        add_flag(parser, Options, name)
    options = options_from_flags(Options, parser.parse_args(flags))
    assert (options.fold, options.strip) == values


def test_an_option_needs_a_default():
    class Lacking(PageOptions):
        top: str

    with pytest.raises(TypeError, match="top has none"):
        Lacking.described()
