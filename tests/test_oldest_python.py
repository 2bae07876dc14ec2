"""The command as it is installed on Python 3.11, where ctok is missing."""

import importlib
import os
import pkgutil
import subprocess
import sysconfig
from pathlib import Path

import pytest

import tokviz

pytestmark = pytest.mark.oldest_python


@pytest.fixture
def installed(tmp_path):
    """It runs outside the repository, so that it finds only what was installed."""
    command = Path(sysconfig.get_path("scripts"), "tokviz")
    env = {**os.environ, "PYTHONPATH": "", "FORCE_COLOR": ""}
    return lambda *arguments: subprocess.run(
        [command, *arguments],
        input="hello world",
        capture_output=True,
        encoding="utf-8",
        cwd=tmp_path,
        env=env,
        check=False,
    )


def test_a_text_is_encoded(installed):
    done = installed("encode")
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout.startswith("hello│ world\n\ncl100k_base: 2 tokens")


def test_claude_asks_for_a_newer_python(installed):
    done = installed("encode", "-t", "claude-v3")
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (1, "", 1)
    assert "3.12" in done.stderr


def test_claudes_shipped_figures_are_given(installed):
    done = installed("languages", "-t", "claude-v3", "--offline")
    assert done.returncode == 0, done.stderr
    assert done.stdout.startswith("Hindi takes ")
    assert done.stdout.count("×") > 200


def test_every_module_can_be_imported():
    names = [module.name for module in pkgutil.walk_packages(tokviz.__path__, "tokviz.")]
    names.remove("tokviz.__main__")
    assert len([importlib.import_module(name) for name in names]) > 100
