"""Which job a process belongs to, as its command line or its cgroup gives away."""

import re

JobName = tuple[str, str]  # scheduler and ID

_IN_COMMAND = re.compile(
    r"slurmstepd: \[(?P<slurm_step>\d++)(?:\+\d++)?[.\]]"
    r"|(?:\S++ ){0,3}?\S*?/job0*(?P<slurm_script>\d++)/slurm_script"
    r"|(?:\S*/)?sge_shepherd-(?P<gridengine_shepherd>\d++)"
    r"|(?:\S++ ){0,3}?\S*?/(?:job_scripts|active_jobs)/(?P<gridengine_script>\d++)(?![^\s./])"
    r"|(?:\S++ ){0,3}?\S*?/mom_priv/jobs/(?P<pbs_script>\d++(?:\[\d++\])?)[.-]"
    r"|(?P<pbs_name>\d++)\.[\w.-]*?\.SC$"
)
_HINT = re.compile(r"slurm|_shepherd-|job_scripts|_jobs/|mom_priv|\.SC")
# The slash after the ID shows that a narrow column did not cut it short.
_IN_CGROUP = re.compile(
    r"/job_(?P<slurm_cgroup>\d++)/|/(?:pbs[\w.]{0,20}(?:/jobid)?|torque)/(?P<pbs_cgroup>\d++(?:\[\d++\])?)\."
    r"|/(?i:[us]ge)/(?P<gridengine_cgroup>\d++)\."
)
_LONGEST = 600
_ONLY_LOOK = ("grep", "egrep", "cat", "less", "more", "tail", "head", "vi", "vim", "nano", "ls", "cp")


def job_in_command(command: str | None) -> JobName | None:
    """For a step daemon, a shepherd or a job script."""
    if not command or not _HINT.search(command) or command.partition(" ")[0].rpartition("/")[2] in _ONLY_LOOK:
        return None
    return _named(_IN_COMMAND.match(command[:_LONGEST]))


def job_in_cgroup(cgroup: str) -> JobName | None:
    return _named(_IN_CGROUP.search(cgroup))


def _named(found: re.Match[str] | None) -> JobName | None:
    return (found.lastgroup.partition("_")[0], found[found.lastgroup]) if found and found.lastgroup else None
