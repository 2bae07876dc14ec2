import sys

from playwright.sync_api import expect

from devtools.harness import running_server
from tests.browser.keys import type_into
from tests.support import REPOSITORY, mistral_model, toy_tokenizer_json


def test_search_by_the_names_people_know(explore):
    app = explore()
    app.picker.click()
    best = app.page.get_by_role("option").first
    for query, name in {
        "GPT-4o": "o200k_base",
        "gpt 4": "cl100k_base",
        "Llama 3": "llama3",
        "Llama-3.1-8B-Instruct": "llama3",
        "Llama 2": "Not in the list",
        "gpt-4o-mini": "o200k_base",
        "mixtral": "mistral-v1",
        "text-embedding-3-small": "cl100k_base",
        "wordpiece": "bert-base-uncased",
    }.items():
        type_into(app.page.get_by_role("combobox"), query)
        expect(best).to_contain_text(name)
    expect(best).to_contain_text("WordPiece30,522 ids")


def test_a_dated_model_name_leads_to_its_tokenizer(explore):
    app = explore(tokenizer="llama3")
    app.choose("gpt-3.5-turbo-0125")
    expect(app.picker).to_contain_text("cl100k_base")


def test_a_misspelt_tokenizer_is_not_replaced(new_tab, server):
    app = new_tab().follow(f"{server.url}/?tokenizer=lama3&text=hi")
    expect(app.alert).to_contain_text("Did you mean llama3?")
    expect(app.count).to_have_text("–")
    type_into(app.editor, "hello")
    app.choose("GPT-4")
    app.expect_ids([15339])


def test_a_download_fails_then_shows_progress(slow_ranks, mirror, new_tab):
    in_two_halves, carry_on = slow_ranks
    with running_server() as server:
        app = new_tab().visit(server.url, text="hi")
        app.picker.click()
        option = app.page.get_by_role("option", name="o200k_base")
        expect(option).to_contain_text("Download 3.6 MB")
        option.click()
        expect(app.alert).to_contain_text("answered 404")
        mirror.files["/o200k_base.tiktoken"] = in_two_halves
        app.click("Try again")
        expect(app.page.get_by_text("2 MB of 3.6 MB")).to_be_visible()
        expect(app.count).to_have_text("…")
        app.choose("GPT-4")
        app.expect_ids([6151])
        carry_on.set()
        app.choose("GPT-4o")
        app.expect_ids([3686])
        app.picker.click()
        expect(option).to_contain_text("Ready")


def test_offline_mode(mirror, new_tab):
    command = [sys.executable, "-m", "tokviz", "--offline", "--no-browser", "--port"]
    with running_server(command) as server:
        app = new_tab().visit(server.url, text="Hello")
        app.choose("BERT")
        expect(app.alert).to_contain_text("offline mode")
        app.choose("Mistral v1")
        app.expect_ids([22557])
    assert mirror.requests == []


def test_uploaded_tokenizers(explore):
    app = explore(text="abc ab")
    app.upload("broken.json", b'{"model": ', kind="tokenizer")
    expect(app.notice("broken.json is damaged")).to_be_visible()
    app.upload("<i>mine.json", toy_tokenizer_json(), kind="tokenizer")
    app.expect_ids([4, 3])
    app.page.reload()
    app.expect_ids([4, 3])
    expect(app.picker).to_contain_text("<i>mine.json")
    app.share_link()
    expect(app.notice("The tokenizer is an upload")).to_be_visible()
    type_into(app.editor, "Hello")
    app.upload("spiece.model", mistral_model().read_bytes(), kind="tokenizer")
    app.expect_ids([22557])


def test_streamlit_run_under_a_path_prefix(new_tab):
    flags = ["--server.headless=true", "--server.baseUrlPath=tools/tokens", "--server.port"]
    command = [sys.executable, "-m", "streamlit", "run", "app.py", *flags]
    with running_server(command, cwd=REPOSITORY) as server:
        app = new_tab().visit(f"{server.url}/tools/tokens", text="hello")
        app.expect_ids([15339])
        assert app.share_link().startswith(f"{server.url}/tools/tokens/?")
