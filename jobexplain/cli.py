"""The `jobexplain` command. Its arguments are declared here; each command's work is in `commands`."""

import argparse
import importlib
import os
import sys
from collections.abc import Sequence

from jobexplain.model.errors import ExplainError
from jobexplain.text.phrases import printable


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="jobexplain", description="Explains what blocks an HPC job.")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)

    def command(name: str, summary: str) -> argparse.ArgumentParser:
        added = commands.add_parser(name, help=summary, description=summary)
        added.set_defaults(wrong_usage=added.error)
        return added

    cluster_help = "a cluster of the clusters file; needed only when it lists several"

    serve = command("serve", "run the web server, the worker and beat (the default)")
    serve.add_argument("--bind", metavar="ADDRESS", help="an address or unix:PATH; default: 127.0.0.1")
    serve.add_argument("--port", default=8000, type=int, metavar="N", help="default: 8000")
    serve.add_argument("--only", choices=("web", "worker", "beat"))

    explain = command("explain", "explain files, or with no file a live job")
    explain.add_argument("files", nargs="*", metavar="FILE", help="- is standard input")
    explain.add_argument("--job", metavar="ID", help="the job in question")
    explain.add_argument("--cluster", metavar="NAME", help=cluster_help)
    explain.add_argument("--json", action="store_true", help="print the report document")

    collect = command("collect", "write all that a look-up reads as one text file, to upload")
    collect.add_argument("--job", required=True, metavar="ID")
    collect.add_argument("--cluster", metavar="NAME", help=cluster_help)
    collect.add_argument("--output", "-o", metavar="FILE", help="default: standard output")

    hosts = command("hosts", "print a job's hosts, one a line, the master first")
    hosts.add_argument("job", metavar="JOB")
    hosts.add_argument("--master", action="store_true", help="print only the master host")
    hosts.add_argument("--cluster", metavar="NAME", help=cluster_help)

    token = command("token", "print a new API token, making the account if needed")
    token.add_argument("user", metavar="USER")
    token.add_argument("--staff", action="store_true")

    command("summary", "make and send the nightly summary now")
    command("check", "test the settings, the database, the broker and each cluster")
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    options = build_parser().parse_args((sys.argv[1:] if arguments is None else arguments) or ["serve"])
    try:
        return importlib.import_module(f"jobexplain.commands.{options.command}").run(options) or 0
    except ExplainError as error:
        print(printable(f"jobexplain: {error}"), file=sys.stderr)
        return 1
    except BrokenPipeError:  # as after `| head`; the flush at exit would fail again
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except KeyboardInterrupt:
        return 130
