import pytest

from tests import checkpoints as toy
from tests.sessions import answer, export
from tests.support import need
from tokviz import InputError, TokenizerError
from tokviz.features.glitch.options import Options
from tokviz.runtime.failures import OfferError


def test_the_points_are_sent_only_to_a_page_that_lacks_them():
    need("gpt2")
    points = answer("glitch", view="ids")["points"]
    assert len(points["texts"]) == 50_257
    assert "points" not in answer("glitch", view="indicator", held_points=points["key"])


def test_a_scan_goes_by_the_indicator_under_any_ranking():
    need("gpt2")
    scan = answer("glitch", view="scan", rank="norm", text="Sit on it in RandomRedditor")
    assert scan["panel"]["finding"].startswith("1 of this prompt’s")
    assert scan["list"] == answer("glitch")["list"] != answer("glitch", rank="norm")["list"]


def test_the_csv_has_the_whole_category():
    need("gpt2")
    assert export("glitch", "csv", category="partial").count(",partial,") == 216


def test_a_hub_model_is_downloaded_only_once_that_is_agreed_to(mirror):
    toy.serve(mirror, toy.model_files())
    with pytest.raises(OfferError) as offer:
        answer("glitch", model="owner/toy")
    assert offer.value.answer["offer"]["action"] == "Download 17 KB"
    with pytest.raises(InputError, match="not downloaded yet"):
        export("glitch", "csv", model="owner/toy")
    assert "zq" in answer("glitch", model="owner/toy", orders={"go": True})["list"]
    assert ",zq,ordinary," in export("glitch", "csv", model="owner/toy")


def test_a_model_without_weights_is_named():
    with pytest.raises(TokenizerError, match="no embeddings for “gpt-4”"):
        answer("glitch", model="gpt-4")
    with pytest.raises(InputError, match="Did you mean pythia"):
        Options.from_link([("model", "pithia")])
