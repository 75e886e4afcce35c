"""The live queries for accounting records and for job names."""

import secrets
import shlex
from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import timedelta

from jobexplain.schedulers.output.tail import output_files, tail_query
from jobexplain.schedulers.session import Query
from jobexplain.schedulers.slurm.ids import command_id
from jobexplain.schedulers.slurm.jobs import SlurmJob
from jobexplain.schedulers.slurm.queries import plain

_SUMMARY = (
    *("JobID", "JobIDRaw", "User", "Account", "Partition", "QOS", "State", "ExitCode", "Submit", "Start", "End"),
    *("Elapsed", "Timelimit", "AllocCPUS", "NNodes", "AllocTRES", "NodeList"),
)
_DETAIL = (*_SUMMARY, "UID", "NTasks", "TotalCPU", "MaxRSS", "WorkDir")
_OWN_QUEUE = ("%i", "%u", "%P", "%T", "%r", "%V", "%S", "%M", "%l", "%C", "%N", "%j")


def records_of(job_ids: Iterable[str]) -> Query:
    """Every run and step of these jobs."""
    return _sacct(["-D", "-j", _listed(job_ids)], (*_DETAIL, "JobName"))


def output_paths_of(job_ids: Iterable[str]) -> Query:
    """Accounting keeps them from 24.05."""
    query = _sacct(["-X", "--expand-patterns", "-j", _listed(job_ids)], ("JobID", "User", "StdOut", "StdErr"))
    return replace(query, optional=True)


def recent_records(user: str | None, within: timedelta) -> Query:
    """One user's jobs or everyone's, without their steps."""
    whose = ["-u", user] if user else ["-a", "-D"]
    query = _sacct([*whose, "-X", "-S", f"now-{round(within.total_seconds())}"], (*_SUMMARY, "JobName"))
    return replace(query, cluster_wide=user is None)


def named_jobs(user: str) -> Query:
    """The jobs of one user that the controller knows, with their names."""
    mark = secrets.token_hex(8)
    command = f"squeue --all -t all -u {shlex.quote(user)} -o "
    return _marked(f"{command}{mark.join(_OWN_QUEUE)}{mark}", f"{command}'{'|'.join(_OWN_QUEUE)}'", mark)


def user_names(uids: Iterable[str]) -> Query:
    return Query(f"getent passwd {shlex.join(uids)} | cut -d: -f1-3", optional=True)


def outputs_of(job: SlurmJob, owner: str) -> list[Query]:
    """A file that cannot be read is worth a word only if the job failed, and the file is not just a guess."""
    guessed = [f"{job.work_dir}/slurm-{job.id}.out"] if job.work_dir and not job.stdout else []
    return [
        replace(tail_query(path, owner, job.id), optional=bool(guessed) or not job.failed)
        for path in (*output_files(job), *guessed)
        if path.startswith("/")
    ]


def _listed(job_ids: Iterable[str]) -> str:
    return ",".join(dict.fromkeys(map(command_id, job_ids)))


def _sacct(options: Sequence[str], fields: Sequence[str]) -> Query:
    mark = secrets.token_hex(8)
    command = f"sacct {shlex.join(options)} -o {','.join(fields)}"
    return _marked(f"{command} -p --delimiter={mark}", f"{command} -P", mark, fields)


def _marked(command: str, name: str, mark: str, fields: Sequence[str] = _OWN_QUEUE) -> Query:
    """A job's name or path may hold bars and line breaks, and so forge a row. It cannot hold a mark drawn just now."""

    def as_table(output: str) -> str:
        cells = [cell.replace("\n", " ").replace("\r", " ").strip() for cell in output.split(mark)[:-1]]
        rows = (cells[start : start + len(fields)] for start in range(0, len(cells) - len(fields) + 1, len(fields)))
        return "".join("|".join([*(cell.replace("|", "¦") for cell in row[:-1]), row[-1]]) + "\n" for row in rows)

    return replace(plain(command), name=name, scrub=as_table)
