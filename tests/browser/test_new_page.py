"""A new page is one package, one assets folder, its script in pages/ and one line in one list."""

import shutil

import pytest
import requests
from playwright.sync_api import expect

from devtools.harness import running_server
from tests.browser.panel_page import PanelPage
from tests.live import ask_page, live
from tests.support import REPOSITORY

FILES = {
    "tokviz/features/longest/__init__.py": "",
    "tokviz/features/longest/page.py": """
from typing import Literal

from tokviz.render.panel import Panel
from tokviz.runtime.options import PageOptions, Text, TokenizerName, setting, shared_tokenizer
from tokviz.runtime.page import Page, Reply
from tokviz.runtime.splitting import split_typed


class Options(PageOptions):
    tokenizer: TokenizerName = shared_tokenizer()
    text: Text = "tokenization"
    want: Literal["longest", "shortest"] = setting("longest", is_essential=True)


async def finding(options, session):
    split, _ = await split_typed(session, await session.tokenizer(options.tokenizer), options.text)
    pick = max if options.want == "longest" else min
    return f"The {options.want} is {pick((token.piece for token in split), key=len)}"


async def answer(options, session):
    return Reply(Panel(await finding(options, session), ""))


page = Page(
    "longest",
    label="Longest",
    title="Which token is longest?",
    options=Options,
    answer=answer,
    exports={"txt": finding},
    has_charts=False,
)
""",
    "assets/longest/page.html": """
{% import "shared/parts.html" as parts %}
<div class="tv tv-app tv-page">
  <div class="tv-picker" data-ref="picker"></div>
  <div data-tabs="want">
    <button data-value="longest">Long</button><button data-value="shortest">Short</button>
  </div>
  <section data-ref="input">{{ parts.editor_buttons() }}{{ parts.editor("Text") }}</section>
  {% call parts.actions(none) %}<button data-format="txt">Text</button>{% endcall %}
  <div data-ref="inputNotices"></div>
  <section data-ref="results" aria-busy="true">{% call parts.panel() %}{% endcall %}</section>
</div>
""",
    "assets/longest/page.css": "",
    "assets/longest/page.js": """
import { mounting } from "../shared/controller.js";

class Longest {
  constructor(page) {
    page.picker("picker", "tokenizer");
    page.editor("input", "text");
  }
  draw() {}
}

export const mount = mounting(Longest);
""",
    "pages/longest.py": 'from tokviz.hosts.streamlit.component import place\n\nplace("longest")\n',
}
LESSON = """
title = "Mine"
further = { page = "longest" }

[[step]]
title = "One"
text = "Look."
widget = { page = "longest", text = "unbelievable", want = "shortest" }
question = { kind = "count", ask = "How many?", tokenizer = "bytes", text = "a" }
"""


@pytest.fixture(scope="module")
def extended(tmp_path_factory):
    """A server of a copy of the project that has the new page."""
    copy = tmp_path_factory.mktemp("project")
    for folder in ("tokviz", "assets", "pages", ".streamlit"):
        shutil.copytree(REPOSITORY / folder, copy / folder)
    shutil.copy(REPOSITORY / "app.py", copy)
    lessons = {"own/mine.toml": LESSON, "own/bad.toml": LESSON.replace("shortest", "shortets")}
    for name, content in (FILES | lessons).items():
        (copy / name).parent.mkdir(exist_ok=True)
        (copy / name).write_text(content, encoding="utf-8")
    the_list = copy / "tokviz" / "features" / "__init__.py"
    the_list.write_text(the_list.read_text().replace('"chunks",', '"chunks",\n    "longest",'))
    env = {"PYTHONPATH": str(copy), "TOKVIZ_LESSONS": str(copy / "own")}
    with running_server(env=env, cwd=copy) as server:
        yield server


def test_by_socket(extended):
    with live(extended) as socket:
        assert ask_page(socket, "longest")["panel"]["finding"] == "The longest is ization"
        assert ask_page(socket, "longest", want="any")["code"] == "input"
    wanted = {"page": "longest", "format": "txt", "options": {"want": "shortest"}}
    download = requests.post(f"{extended.url}/_tokviz/export", json=wanted)
    assert download.text == "The shortest is token"


def test_by_link(extended, new_tab):
    app = new_tab(PanelPage).follow(f"{extended.url}/longest?text=unbelievable&want=shortest")
    expect(app.finding).to_have_text("The shortest is un")
    app.page.get_by_role("button", name="Long", exact=True).click()
    app.page.get_by_label("Text", exact=True).press("End")
    app.page.keyboard.type("-tokenization")
    expect(app.finding).to_have_text("The longest is ization")
    app.page.get_by_role("button", name="Share").click()
    expect(app.page.get_by_label("Link")).to_have_value(
        f"{extended.url}/longest?tokenizer=cl100k_base&want=longest&text=unbelievable-tokenization"
    )


def test_by_lesson_widget(extended, new_tab):
    page = new_tab(PanelPage).follow(f"{extended.url}/lessons?lesson=mine").page
    finding = page.frame_locator("iframe").get_by_test_id("finding")
    expect(finding).to_have_text("The shortest is un")
    assert "want cannot be “shortets”. Did you mean shortest?" in extended.log.read_text()
