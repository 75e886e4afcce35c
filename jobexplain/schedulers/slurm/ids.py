"""Job IDs in every spelling: `27`, an array's `27_3` and `27_[4-9:2,12%2]`, a heterogeneous job's `21+1`."""

import re
import shlex

# What a user may give.
JOB_ID = r"\d{1,10}(?:_\d{1,10}|_\[[\d,:%-]{1,150}\]|\+\d{1,3})?"
# What a column may show: a narrow one cuts the task list short.
PRINTED_ID = r"\d{1,10}+(?>(?:_\[[\d,:%.-]*+[\]+]?|_\d*+|\+\d*+)?)"

_SPAN = re.compile(r"(\d{1,10})(?:-(\d{1,10})(?::(\d{1,10}))?)?")


def base_id(job_id: str) -> str:
    """The number that a whole array or heterogeneous job goes by."""
    return job_id.partition("_")[0].partition("+")[0]


def command_id(job_id: str) -> str:
    """The spelling for scontrol, squeue and sacct, which take no throttle and no list that was cut short."""
    return base_id(job_id) if "[" in job_id or job_id.endswith(("_", "+")) else job_id


def quoted_id(job_id: str | None) -> str:
    """For a command that is suggested to the user, who has to fill in an ID that the paste has lost."""
    return shlex.quote(command_id(job_id)) if job_id else "JOBID"


def array_tasks(job_id: str) -> list[range]:
    """The task indexes that an ID names; none unless it is an array's."""
    spans = (_SPAN.match(span) for span in job_id.partition("_")[2].strip("[]").partition("%")[0].split(","))
    return [range(int(s[1]), int(s[2] or s[1]) + 1, int(s[3] or 1) or 1) for s in spans if s]


def array_throttle(job_id: str) -> int | None:
    throttle = re.search(r"%(\d{1,10})\]", job_id)
    return int(throttle[1]) if throttle else None


def covers(printed: str, given: str) -> bool:
    """Whether `given` names the job that Slurm printed, the whole that it is part of, or one of its tasks."""
    if given in (printed, base := base_id(printed)):
        return True
    if base_id(given) != base:
        return False
    own = array_tasks(printed)
    return any(a.start in b or b.start in a for a in array_tasks(given) for b in own if a and b)
