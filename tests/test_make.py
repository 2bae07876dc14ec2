"""Which Python `make` takes, with stand-ins that are this Python under other version numbers."""

import shlex
import shutil
import subprocess
import sys

import pytest

from tests.support import REPOSITORY

PRETENDING = """
import collections, sys, sysconfig
sysconfig.get_config_vars()
sys.modules.update(ensurepip=sys, ssl=sys, venv=sys)  # They are slow to import.
_, sys.executable, number, level, _, code, *sys.argv[1:] = sys.argv
Version = collections.namedtuple("Version", "major minor micro releaselevel")
sys.version_info = Version(*map(int, number.split(".")), level)
exec(code)
"""


def script(path, line):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{line}\n")
    path.chmod(0o755)
    return path


def python(path, version, level="final"):
    command = shlex.join([sys.executable, "-Sc", PRETENDING, str(path), version, level])
    return script(path, f'exec {command} "$@"')


@pytest.fixture
def make(tmp_path):
    """Gives what `make` would run, on a machine whose PATH is `my bin` and a few tools."""
    (tools := tmp_path / "tools").mkdir()
    for name in ("make", "sh", "sed", "sort"):
        (tools / name).symlink_to(shutil.which(name) or pytest.skip(f"{name} is not installed"))
    for name in ("Makefile", "devtools", "pyproject.toml"):
        (tmp_path / name).symlink_to(REPOSITORY / name)
    env = {"PATH": f"{tmp_path / 'my bin'}:{tools}", "HOME": str(tmp_path)}
    return lambda *arguments: subprocess.check_output(
        [tools / "make", "-n", *arguments], cwd=tmp_path, env=env, text=True
    )


def test_the_newest_working_python_is_taken(make, tmp_path):
    folder = tmp_path / "my bin"
    plain = python(folder / "python3", "3.11.9")
    assert f'"{plain}" -m venv .venv' in make()
    newest = python(folder / "python3.12", "3.12.10")
    script(folder / "python3.13", "echo 'pyenv: command not found' >&2; exit 127")
    python(folder / "python3.15", "3.15.0", "alpha")
    python(tmp_path / ".pyenv/versions/3.12.9/bin/python3", "3.12.9")
    assert f'"{newest}" -m venv .venv' in make()
    installed = python(tmp_path / ".pyenv/versions/3.13.0/bin/python3", "3.13.0")
    assert f'"{installed}" -m venv .venv' in make()
    assert f'"{plain}" -m venv --clear' in make("test-lowest")


def test_an_old_python_is_left_to_the_check_that_explains(make, tmp_path):
    python(tmp_path / "my bin" / "python3.10", "3.10.13")
    assert '"python3" -c' in make()
    assert "needs Python 3.11 or newer" in make()


def test_the_search_runs_once_and_only_when_it_is_needed(make, tmp_path):
    script(tmp_path / "my bin" / "python3", f"echo >> {shlex.quote(str(tmp_path / 'runs'))}")
    make()
    assert "mine -m venv .venv" in make("PYTHON=mine")
    script(tmp_path / ".venv/bin/pip", "")
    assert "-m venv" not in make("test")
    assert (tmp_path / "runs").read_text() == "\n"
