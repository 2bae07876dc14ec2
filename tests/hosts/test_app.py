import os
import subprocess
import sys
import zipfile

import psutil
import pytest
import requests
from streamlit.testing.v1 import AppTest

from devtools.harness import running_server
from tests.support import NAMES, REPOSITORY


@pytest.mark.parametrize("name", sorted(path.stem for path in (REPOSITORY / "pages").glob("*.py")))
def test_a_page_runs_under_its_question(name):
    page = AppTest.from_file(str(REPOSITORY / "pages" / f"{name}.py"), default_timeout=60).run()
    assert not page.exception
    assert page.title[0].value.endswith("?")


def test_the_server_listens_on_loopback_alone(server):
    sockets = psutil.Process(server.pid).net_connections()
    assert {s.laddr.ip for s in sockets if s.status == psutil.CONN_LISTEN} == {"127.0.0.1"}


def test_a_wheel_serves_the_app_from_anywhere(tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=REPOSITORY, check=True, capture_output=True)
    site = tmp_path / "site"
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(site)
    assert {path.name.partition("-")[0] for path in site.iterdir()} == {"tokviz"}
    assert (site / "tokviz" / "_bundle" / ".streamlit" / "config.toml").is_file()
    (site / "tokviz" / "_bundle" / "assets" / "proof.js").write_text("from the wheel")
    env = {"PYTHONPATH": os.fspath(site)}
    with running_server(env=env, cwd=tmp_path) as installed:
        assert requests.get(f"{installed.url}/_tokviz/assets/proof.js").text == "from the wheel"
        assert len(requests.get(f"{installed.url}/_tokviz/catalogue").json()["rows"]) == len(NAMES)


def test_streamlit_collects_no_garbage_after_a_page_opens():
    # Streamlit passes over an option that it no longer has, and the pauses would be back.
    script = "from streamlit import config; print(config.get_option('runner.postScriptGC'))"
    assert (
        subprocess.check_output([sys.executable, "-c", script], cwd=REPOSITORY).strip() == b"False"
    )
