"""Programs that answer for a generated cluster as Slurm's would, so that it is collected like a real one."""

import shlex
from collections.abc import Sequence
from pathlib import Path

from benchmarks.cluster import MadeJob, captures_of
from jobexplain.model.capture import Capture
from tests.support import free_port

_ANSWERS = ("clock", "records", "queue", "nodes", "partitions", "reservations")  # in the order of `captures_of`
_PROGRAMS = ("date", "squeue", "scontrol", "sacct", "sacctmgr", "sprio", "sshare", "id")
# sacct ends each cell with the delimiter in its last argument. A query that is not listed gets an empty answer.
_SCRIPT = """#!/bin/sh
cd "${0%/*}"
for last; do :; done
case "${0##*/} $*" in
    date*) cat clock ;;
    squeue*" -j "*) cat own-row ;;
    squeue*) cat queue ;;
    sacct*" -a "*) sed "s/$/|/; s/|/${last#*=}/g" records ;;
    scontrol*node) cat nodes ;;
    scontrol*partition) cat partitions ;;
    scontrol*reservation) cat reservations ;;
esac
"""


def write_stand_ins(folder: Path, captures: Sequence[Capture], asked: MadeJob) -> Path:
    """`asked` joins the queue, and can be looked up. Gives a clusters file, whose one cluster runs commands here."""
    answers = _by_name(captures)
    answers["own-row"] = _by_name(captures_of([asked], {}, {}))["queue"]
    answers["queue"] += answers["own-row"].partition("\n")[2]
    folder.mkdir()
    for name, text in answers.items():
        (folder / name).write_text(text)
    for program in _PROGRAMS:
        (folder / program).write_text(_SCRIPT)
        (folder / program).chmod(0o755)
    # The nodes' names are made up, so none may be dialled.
    (folder / "ssh_config").write_text(f"Host *\n HostName 127.0.0.1\n Port {free_port()}\n")
    (folder / "clusters.toml").write_text(
        f'[large]\nscheduler = "slurm"\nssh_config = "{folder}/ssh_config"\ncommand_timeout = 120\n'
        f'setup = "PATH={shlex.quote(str(folder))}:$PATH"\n'
    )
    return folder / "clusters.toml"


def _by_name(captures: Sequence[Capture]) -> dict[str, str]:
    return {name: capture.text for name, capture in zip(_ANSWERS, captures, strict=True)}
