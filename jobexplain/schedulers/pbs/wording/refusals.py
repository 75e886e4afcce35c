"""Why qsub refused a job."""

from jobexplain.model.findings import Fix
from jobexplain.schedulers.meaning import Meaning
from jobexplain.schedulers.pbs.wording.phrasebook import SHOW_NODES, Phrasebook

_NO_JOB = "No job was made, so there is nothing to wait for."
_SEE_QUEUES = Fix(
    "user", "Compare the request with the queues and their limits, and submit one that fits.", "qstat -Qf"
)
_MEND = Fix("user", "Mend the `#PBS` lines of the script or the options of `qsub`, and submit it again.")


def _misfit(why: str, fix: Fix = _SEE_QUEUES) -> Meaning:
    return Meaning("request_unsatisfiable", "user", f"was refused because {why}", _NO_JOB, (fix,))


REFUSALS = Phrasebook(
    {
        r"cannot locate feasible nodes": Meaning(
            "request_unsatisfiable",
            "user",
            "was refused because the cluster has too few nodes with the cores and properties that it asks for",
            f"{_NO_JOB} Torque says the same when no node is defined at all.",
            (Fix("user", "Ask for no more `nodes` and `ppn` than the cluster has.", "pbsnodes -a"),),
            (SHOW_NODES,),
        ),
        r"cannot satisfy (?:queue|server) (?P<bound>max|min) (?P<resource>\w+?) requirement": _misfit(
            "its `{resource}` is outside the {bound}imum that the queue or the server sets"
        ),
        r"violates queue and/or server resource limits|exceeds queue resource limits"
        r"|rejected by all possible dest": _misfit("it asks for more, or less, than the queue allows"),
        r"would exceed (?:queue|complex|.{0,80}limit on resource)|Maximum number of jobs": Meaning(
            "limit",
            "wait",
            "was refused because a limit on how much may be queued at once is reached",
            f"{_NO_JOB} If it alone asks for more than the limit, it is refused every time.",
            (Fix("user", "Submit it again when some jobs have ended. The `max_` lines give the limits.", "qstat -Qf"),),
        ),
        r"Array job exceeds|array.{0,20}too large": _misfit("its array has more subjobs than the server allows", _MEND),
        r"Unknown queue|No default queue specified": _misfit("it names no queue that exists"),
        r"Unknown resource(?!type)|Illegal attribute or resource value|cannot be used with \"select\""
        r"|Resource invalid in|illegal -\w value|directive error": _misfit(
            "PBS does not understand one of its options", _MEND
        ),
        r"Invalid Job Dependency|Job has finished": Meaning(
            "dependency_failed",
            "user",
            "was refused because the job that it should wait for has ended or does not exist",
            _NO_JOB,
            (
                Fix(
                    "user",
                    "Submit it without that dependency, or with the ID of a job that is still queued or running.",
                ),
            ),
        ),
        r"Queue is not enabled": Meaning(
            "partition_unavailable",
            "admin",
            "was refused because the queue is closed to new jobs",
            _NO_JOB,
            (Fix("user", "Submit it to a queue that is enabled, or later.", "qstat -Q"),),
        ),
        r"Access to queue is denied|Unauthorized Request|Bad [UG]ID|Invalid Account|from host not allowed": Meaning(
            "not_permitted",
            "user",
            "was refused because this user, account or host may not submit to that queue",
            f"{_NO_JOB} PBS also refuses jobs from root.",
            (
                Fix(
                    "user",
                    "Submit as an ordinary user on a login node, to a queue whose `acl_` lines admit you.",
                    "qstat -Qf",
                ),
            ),
        ),
        r"cannot connect to server": Meaning(
            "launch_failed",
            "admin",
            "was not submitted because the PBS server does not answer",
            _NO_JOB,
            (Fix("admin", "Check that the server runs and that this host can reach it.", "qstat -B"),),
        ),
    }
)
