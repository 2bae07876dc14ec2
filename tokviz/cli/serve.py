"""`tokviz` with no command: serve the app."""

import argparse
import socket

from tokviz._paths import ROOT
from tokviz.errors import TokvizError, brief


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--port", type=_port, help="default: the first free port from 8501")
    parser.add_argument("--host", default="127.0.0.1", help="address to bind (default 127.0.0.1)")
    parser.add_argument("--no-browser", action="store_true", help="do not open a browser")
    parser.set_defaults(run=run)


def _port(value: str) -> int:
    if not value.isdecimal() or not 0 < int(value) < 65536:
        raise argparse.ArgumentTypeError(f"“{value}” is not a port from 1 to 65535")
    return int(value)


def run(arguments: argparse.Namespace) -> None:
    _check_address(arguments.host, arguments.port or 0)
    from streamlit.web.cli import main as streamlit

    flags = [f"--server.address={arguments.host}"]
    if arguments.port:
        flags.append(f"--server.port={arguments.port}")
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
