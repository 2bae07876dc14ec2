import re
import shutil
import subprocess
import time

import pytest
import requests
from playwright.sync_api import expect

from devtools.harness import TOKVIZ, free_port, running_server
from tests.browser.keys import type_into
from tests.browser.panel_page import PanelPage
from tests.features.lessons.test_lessons import LESSON
from tests.support import REPOSITORY, toy_tokenizer_json


def test_a_lesson_from_prediction_to_the_full_page(visit):
    app = visit("", text="my own text")
    app.follow(app.page.url + "lessons").page.get_by_text("Why subwords").click()
    answer, widget = app.page.get_by_test_id("answer"), app.page.frame_locator("iframe")
    expect(widget.get_by_test_id("token-count")).to_have_text("11")
    type_into(widget.get_by_label("Text", exact=True), "live")
    expect(widget.get_by_test_id("token-count")).to_have_text("4")
    app.fill(Your_prediction="23")
    app.page.keyboard.press("Enter")
    expect(answer).to_contain_text("You predicted it")
    expect(widget.get_by_test_id("token-count")).to_have_text("23")
    widget.get_by_label("Text", exact=True).press("PageDown")
    app.click("No")
    app.click("Reveal")
    expect(answer).to_contain_text("You said No")
    assert b"Answer key" in app.download("Worksheet")
    assert app.share_link().endswith("/lessons?lesson=subwords&step=2")
    app.click("Step 4: No word is unknown")
    app.click("Reveal")
    app.page.get_by_role("link", name="Go on in Compare").click()
    expect(app.page.get_by_label("Text", exact=True)).to_have_value("my own text")


def test_presenter_mode_is_large_and_steps_by_keyboard(visit):
    app = visit("numbers")
    size = app.finding.bounding_box()["height"]
    app.click("Present")
    expect(app.page.get_by_test_id("stHeader")).to_be_hidden()
    assert app.finding.bounding_box()["height"] > 1.15 * size
    app.page.keyboard.press("ArrowRight")
    app.expect_finding("907")
    app.page.keyboard.press("Escape")
    expect(app.page.get_by_test_id("stHeader")).to_be_visible()
    app = visit("train", present=1)
    app.page.keyboard.press("PageDown")
    expect(app.page.get_by_label("Step", exact=True)).to_have_value("1")


@pytest.fixture
def proxied(tmp_path, empty_machine):
    """The manual's own configuration, with the first of its two replicas running."""
    if (nginx := shutil.which("nginx", path="/usr/sbin:/usr/local/bin:/opt/homebrew/bin")) is None:
        pytest.skip("nginx is not installed")
    (tmp_path / "mine.toml").write_text(LESSON, encoding="utf-8")
    (tmp_path / "bad.toml").write_text("title = 5")
    port = free_port()
    url = f"http://127.0.0.1:{port}/tokviz"
    flags = ["--guests", "--base-path", "/tokviz", "--public-url", url, "--lessons", str(tmp_path)]
    # A server for guests loads every tokenizer that it can get, and this test needs few.
    with running_server([*TOKVIZ[:-1], *flags, "--offline", "--port"]) as server:
        manual = (REPOSITORY / "docs" / "hosting.md").read_text(encoding="utf-8")
        block = re.search(r"(?s)```nginx\n(.*?)```", manual)[1]
        for old, new in (
            ("8501", server.port),
            ("8502", f"{server.port} max_fails=0"),
            ("8080", port),
        ):
            block = block.replace(f":{old};", f":{new};")
        kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
        folders = "".join(f"{kind}_temp_path {tmp_path};" for kind in kinds)
        (config := tmp_path / "nginx.conf").write_text(
            f"daemon off; master_process off; pid {tmp_path}/pid; events {{}} "
            f"http {{ access_log off; {folders} {block} }}"
        )
        with subprocess.Popen([nginx, "-e", tmp_path / "errors", "-c", config]) as proxy:
            try:
                while proxy.poll() is None and not (tmp_path / "pid").exists():
                    time.sleep(0.02)
                yield url, server
            finally:
                proxy.terminate()


def test_a_room_under_a_prefix_behind_nginx(new_tab, proxied):
    url, server = proxied
    printed = server.log.read_text()
    assert f"Guests join at {url}/" in printed
    assert "bad.toml, line 1, title" in printed
    assert "tokviz_seat" in requests.get(f"{url}/").cookies

    teacher = new_tab(PanelPage).follow(re.search(r"\S+\?host=\S+", printed)[0])
    assert "host=" not in teacher.page.url
    teacher.page.get_by_role("link", name="Lessons").click()
    expect(teacher.notice("bad.toml")).to_be_visible()
    teacher.page.get_by_text("Mine").click()
    teacher.click("Step 2: Two")
    teacher.click("QR code")
    link = teacher.page.get_by_role("img", name="QR code").get_attribute("alt").split()[-1]
    assert link == f"{url}/lessons?lesson=mine&step=2"

    student = new_tab(PanelPage, viewport={"width": 390, "height": 800}).follow(link)
    student.click("Reveal")
    expect(student.page.get_by_test_id("answer")).to_contain_text("a + b")
    expect(student.page.frame_locator("iframe").get_by_text("is joining")).to_be_visible()
    sheet = student.download("Worksheet").decode()
    assert ("Answer key" in sheet, "student’s copy" in sheet) == (False, True)
    expect(student.page.get_by_text("QR code")).to_have_count(0)
    student.follow(f"{url}/?text=abc+ab")
    student.upload("toy.json", toy_tokenizer_json(), kind="tokenizer")
    student.expect_ids([4, 3])
    student.choose("me/private")
    expect(student.alert).to_contain_text("has not opened this to guests")
