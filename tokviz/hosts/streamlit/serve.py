"""`tokviz` with no command: serve the app."""

import argparse
import os
import re
import socket

from tokviz._paths import ROOT
from tokviz._process import exit_on_interrupt
from tokviz.errors import TokvizError, brief
from tokviz.files import guests, host_key, settings
from tokviz.files.paths import typed_path
from tokviz.files.remote import HUB_REPO
from tokviz.runtime.terminal import mute_native_libraries


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--port", type=_port, help="default: the first free port from 8501")
    parser.add_argument("--host", default="127.0.0.1", help="address to bind (default 127.0.0.1)")
    parser.add_argument("--no-browser", action="store_true", help="do not open a browser")
    parser.add_argument(
        "--guests", action="store_true", help="treat visitors as guests on loopback too"
    )
    parser.add_argument(
        "--allow",
        action="append",
        type=_allowance,
        default=[],
        metavar="WHAT",
        help=(
            "let guests download flores or embeddings, or use a Hub owner/name. Repeat it for more"
        ),
    )
    parser.add_argument(
        "--lessons", type=typed_path, metavar="DIR", help="a folder of your own lessons"
    )
    parser.add_argument("--base-path", metavar="PATH", help="serve under a prefix, such as /tokviz")
    parser.add_argument(
        "--public-url", type=_url, metavar="URL", help="the address that guests join at"
    )
    parser.add_argument(
        "--new-host-link", action="store_true", help="replace the host link, if others have seen it"
    )
    parser.set_defaults(run=run)


def _port(value: str) -> int:
    if not value.isdecimal() or not 0 < int(value) < 65536:
        raise argparse.ArgumentTypeError(f"“{value}” is not a port from 1 to 65535")
    return int(value)


def _allowance(value: str) -> str:
    if value not in guests.KINDS and not HUB_REPO.fullmatch(value):
        raise argparse.ArgumentTypeError(f"“{value}” is not flores, embeddings or a Hub owner/name")
    return value


def _url(value: str) -> str:
    if not re.fullmatch(r"https?://[^\s?#/]+[^\s?#]*", value):
        raise argparse.ArgumentTypeError(f"“{value}” is not an address such as https://host/tokviz")
    return value


def _pass_on(arguments: argparse.Namespace) -> None:
    """As variables, which is also how `streamlit run` is told."""
    if arguments.lessons and not arguments.lessons.is_dir():
        raise TokvizError(f"{brief(arguments.lessons)} is not a folder of lessons.")
    given = {
        "TOKVIZ_GUESTS": "1" if arguments.guests else "",
        "TOKVIZ_ALLOW": ",".join(arguments.allow),
        "TOKVIZ_LESSONS": arguments.lessons and str(arguments.lessons.resolve()),
        "TOKVIZ_PUBLIC_URL": arguments.public_url,
    }
    os.environ.update({name: value for name, value in given.items() if value})


def run(arguments: argparse.Namespace) -> None:
    _check_address(arguments.host, arguments.port or 0)
    _pass_on(arguments)
    if arguments.new_host_link:
        if settings.host_key():
            raise TokvizError("TOKVIZ_HOST_KEY sets the host link. Change it to get a new one.")
        host_key.renew_key()
    mute_native_libraries()  # A panic in Rust can quote a visitor's text.
    # While it runs, the server takes Ctrl-C itself, shuts down, and then passes the signal on.
    with exit_on_interrupt():
        _serve(arguments)


def _serve(arguments: argparse.Namespace) -> None:
    from streamlit.web.cli import main as streamlit

    flags = [f"--server.address={arguments.host}"]
    if arguments.port:
        flags.append(f"--server.port={arguments.port}")
    if arguments.base_path:
        flags.append(f"--server.baseUrlPath={arguments.base_path.strip('/')}")
    if arguments.no_browser:
        flags.append("--server.headless=true")
    streamlit(["run", str(ROOT / "app.py"), *flags], prog_name="streamlit", standalone_mode=False)


def _check_address(host: str, port: int) -> None:
    """Streamlit would answer a bad address with a traceback."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        socket.create_server((host, port), family=family).close()
    except (OSError, ValueError, TypeError) as error:
        reason = str(getattr(error, "strerror", error)).partition(" (while")[0]
        place = f"{brief(host)}:{port}" if port else brief(host)
        raise TokvizError(f"Cannot serve on {place}: {reason}. Change --host or --port.") from error
