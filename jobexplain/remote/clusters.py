"""The clusters file, which JOBEXPLAIN_CLUSTERS names."""

import os
import shutil
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

from jobexplain.model.errors import BadInput

Seconds = Annotated[float, Meta(gt=0)]
LiveScheduler = Literal["slurm", "gridengine", "hyperqueue"]

_CLIENTS: dict[LiveScheduler, str] = {"slurm": "scontrol", "gridengine": "qconf", "hyperqueue": "hq"}


class Cluster(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    name: str
    scheduler: Annotated[LiveScheduler, Meta(description="`slurm`, `gridengine` or `hyperqueue`")]
    host: Annotated[str | None, Meta(description="The login host; without it, commands run on this machine")] = None
    ssh_config: Annotated[str | None, Meta(description="How to reach each host; `~/.ssh/config` if unset")] = None
    ssh: Annotated[Literal["paramiko", "system"], Meta(description="`system` for Kerberos or host certificates")] = (
        "paramiko"
    )
    setup: Annotated[str | None, Meta(description="Shell code to run before the scheduler's commands")] = None
    server_dir: Annotated[str | None, Meta(description="HyperQueue: the server's folder")] = None
    owner: Annotated[str | None, Meta(description="HyperQueue: the one user who may use this, besides staff")] = None
    connect_timeout: Annotated[Seconds, Meta(description="Seconds to reach a host")] = 10
    command_timeout: Annotated[Seconds, Meta(description="Seconds for each command")] = 20


def load_clusters(path: str | None = None) -> dict[str, Cluster]:
    """The configured clusters by name; none when no file is named."""
    path = path or os.environ.get("JOBEXPLAIN_CLUSTERS")
    if not path:
        return {}
    try:
        tables = msgspec.toml.decode(Path(path).read_text(encoding="utf-8-sig"), type=dict[str, dict[str, Any]])
    except (OSError, ValueError) as error:
        raise BadInput(f"The clusters file {path} cannot be read: {error}") from error
    return {name: _cluster(path, name, table) for name, table in tables.items()}


def choose_cluster(name: str | None) -> Cluster:
    """For the command line. With no clusters file, each scheduler on this machine is a cluster named after it."""
    configured = load_clusters()
    clusters = configured or {
        scheduler: Cluster(name=scheduler, scheduler=scheduler)
        for scheduler, program in _CLIENTS.items()
        if shutil.which(program)
    }
    if not clusters:
        raise BadInput(
            "No scheduler's commands are on PATH. Set JOBEXPLAIN_CLUSTERS to a clusters file, or give a file."
        )
    if name is None and len(configured) <= 1:
        return next(iter(clusters.values()))
    if name is None or name not in clusters:
        problem = f"There is no cluster {name}" if name else "There are several clusters"
        raise BadInput(f"{problem}. Give --cluster with one of: {', '.join(clusters)}.")
    return clusters[name]


def _cluster(path: str, name: str, table: dict[str, Any]) -> Cluster:
    try:
        return msgspec.convert({**table, "name": name}, Cluster)
    except msgspec.ValidationError as error:
        raise BadInput(f"Cluster [{name}] in {path} is wrong: {error}") from error
