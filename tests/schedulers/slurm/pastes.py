"""Small pastes of Slurm's commands."""

from tests.support import report_of


def row(state, place, time="0:00", job="27"):
    return f"JOBID PARTITION NAME USER ST TIME NODES NODELIST(REASON)\n{job} batch sim kim {state} {time} 1 {place}\n"


def sacct(columns, *rows):
    return "\n".join(line.replace(" ", "|").replace("~", " ").replace("|-", "|") for line in (columns, *rows)) + "\n"


def log(*entries):
    return "".join(f"[2025-03-01T{entry[:8]}.120] {entry[9:]}\n" for entry in entries)


def lead(*texts, job=None):
    return report_of(*texts, job=job).findings[0]


def commands(finding):
    return [fix.command for fix in finding.fixes if fix.command]
