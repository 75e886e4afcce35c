"""Why a job ended, by PBS's messages and by its own, negative exit statuses."""

from jobexplain.model.findings import Fix
from jobexplain.schedulers.meaning import Meaning
from jobexplain.schedulers.pbs.wording.phrasebook import SHOW_ENDED, TRACE, Phrasebook

_AGAIN = Fix("user", "Submit the job again. The work that it had not saved is lost.")
_READ_LOGS = Fix("admin", "Look for the error in the log of the job's first node.", "tracejob -n 7 {job}")

OUT_OF_TIME = Meaning(
    "timeout",
    "user",
    "was killed when it reached its walltime limit{limit}",
    "PBS ends a job at its limit, finished or not. If it should have been done by then, it may have hung.",
    (Fix("user", "Submit it again with more time. A longer job may wait longer.", "qsub -l walltime={more} SCRIPT"),),
    confidence="certain",
)
OUT_OF_CPU_TIME = Meaning(
    "timeout",
    "user",
    "was killed when it reached its limit on CPU time{limit}",
    "`cput` is summed over all of the job's cores, so it runs out faster than the clock.",
    (Fix("user", "Submit it again with more CPU time.", "qsub -l cput={more} SCRIPT"),),
    confidence="certain",
)
OUT_OF_MEMORY = Meaning(
    "out_of_memory",
    "user",
    "was killed because it used more memory than its limit{limit}",
    "{used}It was stopped on the way up, so it may need much more than that.",
    (Fix("user", "Submit it again with more memory. A larger job may wait longer.", "qsub -l {request} SCRIPT"),),
    confidence="certain",
)
_TOO_MANY_CPUS = Meaning(
    "oversubscribed",
    "user",
    "was killed because it used more CPUs than it asked for",
    "Many libraries start a thread for each core of the node, not for each core of the job.",
    (
        Fix(
            "user",
            "Ask for more `ncpus`, or hold the threads to the request in the script.",
            "export OMP_NUM_THREADS=$NCPUS",
        ),
    ),
    confidence="certain",
)
_NODE_LOST = Meaning(
    "node_failure",
    "admin",
    "ended because PBS lost one of its nodes{on}",
    "The node, or PBS's daemon on it, went down or stopped answering. Running it out of memory can cause that.",
    (_AGAIN, _READ_LOGS),
    (TRACE,),
)
_NOT_STARTED = Meaning(
    "launch_failed",
    "admin",
    "could not be started{on}",
    "The script never ran. The usual causes are a missing home folder, an unknown user, or a failed prologue or hook.",
    (_READ_LOGS,),
    (TRACE,),
)
_NO_OUTPUT_FILE = Meaning(
    "launch_failed",
    "user",
    "could not be started{on}, because its output or error file could not be opened",
    "The folder given with `-o` or `-e` must exist and have room, and PBS's spool disk on the node must not be full.",
    (Fix("user", "Create the folder or free some space, and submit the job again."), _READ_LOGS),
)
_REQUEUED = Meaning(
    "preempted",
    "wait",
    "was stopped in order to be run again later",
    "An administrator, a hook or a job of higher priority had it requeued. Its unsaved work is lost.",
    next=(TRACE,),
)
_DELETED = Meaning(
    "cancelled",
    "user",
    "was deleted{by}",
    "Someone ran `qdel` on it. Maui and Moab also delete, as root, a job that breaks a limit.",
    (_AGAIN,),
)

_OVER = r"(?:job total)? (?P<amount>\d+(?:[kmgt]?b)?)? (?:secs)? exceeded limit (?P<allowed>\d+(?:[kmgt]b)?)"
ENDINGS = Phrasebook(
    {
        rf"walltime {_OVER}|exceeded (?:its|resource) walltime|exceeded wallclock limit": OUT_OF_TIME,
        rf"cput {_OVER}|exceeded resource cput|exceeded its cpu time": OUT_OF_CPU_TIME,
        rf"(?P<resource>p?v?mem) {_OVER}": OUT_OF_MEMORY,
        r"exceeded resource (?P<resource>v?mem)|exceeded (?:a|its)? memory": OUT_OF_MEMORY,
        r"Cgroup mem\w*? limit exceeded": OUT_OF_MEMORY,
        r"ncpus [\d.]+ exceeded limit|exceeded resource ncpus": _TOO_MANY_CPUS,
        r"requested job (?:terminate|die)|node failure|node (?:is)? down|sister.{0,20}fail": _NODE_LOST,
        r"Job does not exist on node": _NODE_LOST,
        r"as result of dependency on job (?P<other>\d+)": Meaning(
            "dependency_failed",
            "user",
            "was deleted because job {other}, which it waited for, did not end as required",
            "PBS deletes a job whose dependency can no longer be met.",
            (Fix("user", "Find out how job {other} ended, mend that, and submit both again.", "qstat -xf {other}"),),
            confidence="certain",
        ),
        r"job preempted": Meaning(
            "preempted",
            "user",
            "was ended to make room for a job of higher priority",
            "Its queue allows that.",
            (_AGAIN,),
        ),
        r"deleted at request of (?P<deleter>[\w.-]+)": _DELETED,
        r"Unable to (?:copy|deliver)|Post job file processing error|stageout files failed": Meaning(
            "launch_failed",
            "user",
            "ran, but PBS could not copy its output files back",
            "The job's own work may be complete. The folder is missing or full, or the node cannot log in to copy. "
            "The files stay in PBS's `undelivered` folder on the node.",
            (
                Fix(
                    "user",
                    "Check that the folders given with `-o` and `-e` exist, and ask an administrator for the files.",
                ),
            ),
        ),
        r"rejected by all possible destinations": Meaning(
            "request_unsatisfiable",
            "user",
            "was dropped because no queue accepts its request",
            "A routing queue offered it to each of its queues, and it broke a limit or an access rule of each.",
            (Fix("user", "Compare the request with the queues' limits, and submit one that fits.", "qstat -q"),),
        ),
        r"Job cannot be executed|Bad UID|No Password Entry|Job start failed": _NOT_STARTED,
    }
)

_COMMON = {
    **dict.fromkeys((-1, -2, -3, -7), _NOT_STARTED),
    **dict.fromkeys((-4, -5, -6), _NODE_LOST),
}
TORQUE_STATUSES = _COMMON | {
    -8: _NOT_STARTED,
    -9: _NO_OUTPUT_FILE,
    -10: OUT_OF_MEMORY,
    -11: OUT_OF_TIME,
    -12: OUT_OF_CPU_TIME,
    -13: _NOT_STARTED,
}
PRO_STATUSES = _COMMON | {
    **dict.fromkeys((-10, -13, -16, -17, -21, -22, -23, -30), _NOT_STARTED),
    **dict.fromkeys((-11, -12, -15, -18), _REQUEUED),
    **dict.fromkeys((-14, -20), _NODE_LOST),
    -19: Meaning(
        "cancelled", "admin", "was deleted by one of the site's hooks", "", (_READ_LOGS,), (TRACE, SHOW_ENDED)
    ),
    **dict.fromkeys((-24, -25), _TOO_MANY_CPUS),
    **dict.fromkeys((-26, -27), OUT_OF_MEMORY),
    -28: OUT_OF_CPU_TIME,
    -29: OUT_OF_TIME,
}
