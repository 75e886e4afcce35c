"""Turns one row of sacct or sstat into a job or a step."""

import re

from jobexplain.schedulers.slurm.history import JobStep
from jobexplain.schedulers.slurm.jobs import SlurmJob
from jobexplain.schedulers.slurm.readers.values import totals
from jobexplain.schedulers.slurm.states import full_state, has_failed, phase_of
from jobexplain.schedulers.slurm.tres import parse_tres
from jobexplain.text.dates import parse_time
from jobexplain.text.nodesets import expand
from jobexplain.text.tables import Row
from jobexplain.text.values import parse_duration, parse_int, parse_size, parse_spent

_CANCELLER = re.compile(r"CANCELLED by (\S*\w)")


def job_of(row: Row, job_id: str | None, has_steps: bool) -> SlurmJob:
    """Without its steps, sacct gives every job a CPU time of zero. Its `Reason` is an old one, so it is not read."""
    get = row.cells.get
    state = full_state(get("STATE"))
    phase = phase_of(state)
    exit_code, signal = _status(row) if phase in ("ended", None) else (None, None)
    cpus = parse_int(get("ALLOCCPUS") or get("NCPUS")) or parse_int(get("REQCPUS"))
    nodes = _nodes(row)
    amounts = totals(parse_tres(_whole(get("ALLOCTRES")) or _whole(get("REQTRES"))))
    amounts["memory"] = amounts.get("memory") or _memory(get("REQMEM") or "", cpus, nodes)
    canceller = _CANCELLER.fullmatch(get("STATE") or "")
    return SlurmJob(
        line=row.line,
        id=job_id,
        raw_id=get("JOBIDRAW") or None,
        name=get("JOBNAME") or None,
        owner=_whole(get("USER")),
        uid=parse_int(get("UID")),
        account=_whole(get("ACCOUNT")),
        qos=_whole(get("QOS")),
        queue=_whole(get("PARTITION")),
        state=state,
        phase=phase,
        failed=has_failed(state),
        cancelled_by=canceller[1] if canceller else None,
        exit_code=exit_code,
        signal=signal,
        submitted=parse_time(get("SUBMIT")),
        started=parse_time(get("START")),
        ended=parse_time(get("END")),
        elapsed=parse_spent(get("ELAPSED") or get("ELAPSEDRAW")),
        time_limit=parse_duration(get("TIMELIMIT") or get("TIMELIMITRAW"), 60),
        hosts=expand(get("NODELIST")) or None,
        failed_node=get("FAILEDNODE") or None,
        nodes=nodes,
        cpus=cpus,
        cpu_seconds=parse_spent(get("TOTALCPU")) or None if has_steps and phase == "ended" else None,
        work_dir=_whole(get("WORKDIR")),
        stdout=_whole(get("STDOUT")),
        stderr=_whole(get("STDERR")),
        **amounts,
    )


def step_of(row: Row, job_id: str | None, step: str) -> JobStep:
    get = row.cells.get
    exit_code, signal = _status(row)
    tasks, mean = parse_int(get("NTASKS")), parse_spent(get("AVECPU"))
    return JobStep(
        line=row.line,
        job=job_id,
        step=step,
        name=get("JOBNAME") or None,
        state=full_state(get("STATE")),
        exit_code=exit_code,
        signal=signal,
        hosts=expand(get("NODELIST")) or None,
        nodes=_nodes(row),
        tasks=tasks,
        cpu_seconds=parse_spent(get("TOTALCPU")) or (mean * tasks if mean is not None and tasks else None),
        max_rss=parse_size(get("MAXRSS")),
    )


def _status(row: Row) -> tuple[int | None, int | None]:
    code, _, signal = (row.cells.get("EXITCODE") or "").partition(":")
    return parse_int(code), parse_int(signal)


def _nodes(row: Row) -> int | None:
    get = row.cells.get
    return parse_int(get("NNODES") or get("ALLOCNODES")) or len(expand(get("NODELIST"))) or None


def _whole(cell: str | None) -> str | None:
    """A `+` marks a value that was cut short."""
    return cell if cell and not cell.endswith("+") else None


def _memory(asked: str, cpus: int | None, nodes: int | None) -> int | None:
    """Before 21.08, `4Gn` is for each node and `4Gc` for each CPU."""
    count = {"c": cpus, "n": nodes or 1}.get(asked[-1:], 1)
    size = parse_size(asked.rstrip("nc"), "m")
    return size * count if size and count else None
