import pytest

from tests.sessions import answer


@pytest.mark.parametrize(
    ("page", "options", "shown"),
    [
        (
            "languages",
            {"tokenizer": "upload:secret", "view": "bill"},
            lambda r: r["panel"]["basis"],
        ),
        ("chat", {"tokenizer": ["upload:secret"]}, lambda r: r["columns"][0]["title"]),
        ("numbers", {"tokenizer": ["upload:secret", "bytes"]}, lambda r: r["rows"][0]["title"]),
    ],
)
def test_an_uploads_handle_is_never_shown_as_its_name(page, options, shown):
    words = shown(answer(page, **options)).lower()
    assert ("upload" in words, "secret" in words) == (True, False)
