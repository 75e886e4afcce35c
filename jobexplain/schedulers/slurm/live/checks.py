"""Whether look-ups can work on a Slurm cluster, and what it hides from the account that asks."""

import re
from collections.abc import Iterator
from datetime import timedelta

from jobexplain.model.capture import Capture
from jobexplain.model.outcome import Outcome
from jobexplain.schedulers.checking import answered
from jobexplain.schedulers.scheduler import Checked, Probe
from jobexplain.schedulers.session import Query, Session
from jobexplain.schedulers.slurm import queries
from jobexplain.schedulers.slurm.live import commands
from jobexplain.schedulers.slurm.live.probes import is_up
from jobexplain.schedulers.slurm.nodes import Node
from jobexplain.schedulers.slurm.readers.show_node import read_nodes
from jobexplain.text.phrases import say_list
from jobexplain.text.reading import read_snapshot

_ACCOUNT = Query("id -un")
_ADMIN_LEVEL = Query('sacctmgr -nP show user "$(id -un)" format=AdminLevel')
_ACCOUNTING_CONFIG = Query("sacctmgr show config")

# What each value of PrivateData costs. The others hide nothing that a look-up reads.
_CONTROLLER_HIDES = {
    "jobs": "other users' current jobs",
    "nodes": "the nodes",
    "partitions": "the partitions",
    "reservations": "the reservations",
    "usage": "limits and fair share",
    "users": "users' limits",
    "accounts": "accounts' limits",
}
_ACCOUNTING_HIDES = {"jobs": "other users' ended jobs", "users": "which QOSs a user may use"}


def checks(session: Session) -> Checked:
    config, queue = session.ask(queries.CONFIG, queries.QUEUE)
    controller = answered([config, queue], "Run `scontrol ping` as that account, and see that slurmctld and munge run.")
    if controller.status == "failed":
        return Checked([controller])
    nodes, records = session.ask(queries.NODES, commands.recent_records(None, timedelta(minutes=1)))
    up = [node for node in read_snapshot([nodes], [read_nodes]).all(Node) if is_up(node)]
    outcomes = [controller, _accounting(records), *_privacy(session, config, bool(records.error))]
    return Checked(outcomes, [Probe(node.name, ("slurm", "0")) for node in up])


def _accounting(records: Capture) -> Outcome:
    if not records.error:
        return Outcome("ok", "accounting", "sacct answers.")
    return Outcome(
        "warning",
        "accounting",
        f"A job cannot be seen from a few minutes after its end, nor what it used. sacct said: {records.error}",
        "Run slurmdbd, with `AccountingStorageType=accounting_storage/slurmdbd` in slurm.conf.",
    )


def _privacy(session: Session, config: Capture, without_accounting: bool) -> Iterator[Outcome]:
    account, *others = session.ask(_ACCOUNT, *(() if without_accounting else (_ADMIN_LEVEL, _ACCOUNTING_CONFIG)))
    name = account.text.strip()
    level, accounting_config = [capture.text for capture in others] or ("", "")
    if name in ("root", *_setting(config.text, "SlurmUser")[:1]) or level.strip() in ("Operator", "Administrator"):
        return
    for file, text, costs in (
        ("slurm.conf", config.text, _CONTROLLER_HIDES),
        # sacctmgr prints slurm.conf's value first.
        ("slurmdbd.conf", accounting_config.partition("SlurmDBD configuration")[2], _ACCOUNTING_HIDES),
    ):
        if hidden := [costs[value] for value in _setting(text, "PrivateData") if value in costs]:
            yield Outcome(
                "warning",
                "visibility",
                f"`PrivateData` in {file} hides {say_list(hidden, len(costs))} from {name}.",
                f"Make the account an operator, which also lets it change jobs: "
                f"`sacctmgr add user {name} Account=ACCOUNT AdminLevel=Operator`.",
            )


def _setting(text: str, name: str) -> list[str]:
    """The words of a value such as `jobs,usage` or `slurm(64030)`."""
    line = re.search(rf"^{name} *= (.*)", text, re.MULTILINE)
    return re.findall(r"[\w.-]+", line[1]) if line else []
