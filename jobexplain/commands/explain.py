"""`jobexplain explain`."""

import gc
import sys
from argparse import Namespace
from pathlib import Path

from jobexplain.collect import collect
from jobexplain.explain import explain
from jobexplain.model.capture import Collection
from jobexplain.model.errors import BadInput
from jobexplain.remote.clusters import choose_cluster
from jobexplain.terminal import render
from jobexplain.text.limits import MOST_BYTES
from jobexplain.text.uploads import read_uploads


def run(options: Namespace) -> None:
    gc.disable()  # all that is built lives until the exit, and searching it for cycles costs a fifth of the time
    report = explain(_collection(options), options.job)
    gc.freeze()  # else the exit searches it after all
    if options.json:
        sys.stdout.buffer.writelines(report.json_pieces())
        sys.stdout.buffer.write(b"\n")
    else:
        sys.stdout.buffer.write(render(report).encode(sys.stdout.encoding, "replace"))


def _collection(options: Namespace) -> Collection:
    if options.files and options.cluster:
        options.wrong_usage("give files or --cluster, not both")
    if options.files:
        return read_uploads(map(_read, options.files))
    if not options.job:
        options.wrong_usage("give a FILE, - for standard input, or --job ID")
    return collect(choose_cluster(options.cluster), options.job)


def _read(name: str) -> tuple[str, bytes]:
    """One byte past the limit is enough to refuse the input."""
    if name == "-":
        return "standard input", sys.stdin.buffer.read(MOST_BYTES + 1)
    try:
        with Path(name).open("rb") as file:
            return Path(name).name.encode(errors="replace").decode(), file.read(MOST_BYTES + 1)
    except OSError as error:
        raise BadInput(f"{name} cannot be read: {error.strerror}.") from error
