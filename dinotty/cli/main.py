"""The entry point of the `dinotty` command."""

import argparse
import sys
from pathlib import Path

from dinotty.errors import DinottyError


def main() -> int:
    parser = argparse.ArgumentParser(prog="dinotty")
    daemon = parser.add_subparsers(required=True).add_parser("daemon")
    daemon.add_argument("--port", type=int)
    daemon.add_argument("--listen")
    for name in ("--tls-cert", "--tls-key", "--access-file"):
        daemon.add_argument(name, type=Path)
    arguments = parser.parse_args()

    from dinotty.server.daemon import Options, run_daemon

    try:
        return run_daemon(Options(**vars(arguments)))
    except DinottyError as error:
        print(f"Error: {error}", file=sys.stderr)
        return 1
