from tokviz.runtime.failures import failure_for


def test_a_bug_is_logged_with_its_place_and_without_the_users_text(caplog):
    text = "-".join(["private", "words"])
    try:
        int(text)
    except ValueError as error:
        failure = failure_for(error)
    assert failure == {"error": "tokviz failed on this input (ValueError).", "code": "failed"}
    assert ("test_failures.py" in caplog.text, text in caplog.text) == (True, False)
