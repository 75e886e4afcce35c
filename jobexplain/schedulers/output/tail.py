"""Reads the end of a job's output file, and nothing else that the job's owner might point us at."""

import re
import shlex

from jobexplain.model.findings import Step
from jobexplain.model.jobs import Job
from jobexplain.schedulers.session import Query

MOST_LINES = 200
MOST_BYTES = 32_768

# The owner chooses the path, and the account that reads it may have rights that the owner lacks. The second test
# looks at the file once it is open, so a path that is swapped for a link in between gains nothing.
_SCRIPT = (
    'refuse() {{ echo "$1" >&2; exit 1; }}; '
    '[ -f {path} ] && [ -r {path} ] || refuse "no regular file is there that $(id -un) may read"; '
    '{{ [ -f /dev/stdin ] && [ "$(stat -L -c %u /dev/stdin)" = "$(id -u -- {owner})" ] '
    '|| refuse "not read, since the file does not belong to the owner of the job"; '
    "tail -c {most_bytes} | tail -n {most_lines}; }} < {path}"
)


def tail_query(path: str, owner: str, job_id: str | None) -> Query:
    """`path` is absolute or starts with `~user/`, with the scheduler's patterns filled in."""
    script = _SCRIPT.format(path=_word(path), owner=shlex.quote(owner), most_bytes=MOST_BYTES, most_lines=MOST_LINES)
    return Query(f"({script})", name=tail_command(path), job=job_id)


def tail_command(path: str) -> str:
    return f"tail -n {MOST_LINES} {_word(path)}"


def _word(path: str) -> str:
    """Quoted, but for a leading `~user/`, which only the shell can resolve."""
    if home := re.match(r"~[A-Za-z_][\w.-]*/", path, re.ASCII):
        return home[0] + shlex.quote(path[home.end() :])
    return shlex.quote(f"./{path}" if path.startswith("-") else path)


def output_files(job: Job) -> list[str]:
    """Standard error last, since the later capture holds the job's last words."""
    return [path for path in dict.fromkeys((job.stdout, job.stderr)) if path and path != "/dev/null"]


def tail_steps(job: Job) -> tuple[Step, ...]:
    why = "The last lines of the job's own output usually name the error."
    return tuple(Step(tail_command(path), why) for path in reversed(output_files(job)))
