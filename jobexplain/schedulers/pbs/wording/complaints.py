"""What the errors of PBS's commands and daemons mean, and the verdicts of Maui and Moab."""

from jobexplain.model.findings import Fix, Step
from jobexplain.schedulers.meaning import Meaning
from jobexplain.schedulers.pbs.wording.comments import BRING_BACK
from jobexplain.schedulers.pbs.wording.phrasebook import SHOW_ENDED, SHOW_JOB, SHOW_NODES, TRACE

_CHECK_JOB = Step("checkjob -v {job}", "It shows why Maui or Moab passes over each node.")
_RELEASE = Fix("admin", "Mend what the reason names, and release the job.", "releasehold -a {job}")

COMPLAINTS = {
    r"job \S++ violates (?:active|idle) (?:HARD|SOFT) MAX\w++ limit.*+": Meaning(
        "limit",
        "wait",
        "The job is held back by a limit on how much one user or group may run at once: {message}",
        "It goes on when some of the jobs that count against the limit have ended.",
        next=(_CHECK_JOB,),
    ),
    r"Node \S++ .{0,80}marking (?:it )?(?:offline|down)|Node \S++ (?:is )?marked (?:down|offline)": Meaning(
        "nodes_unavailable",
        "admin",
        "PBS took a node out of service, so no job starts there: {message}",
        "The node or its daemon did not answer.",
        (BRING_BACK,),
        (SHOW_NODES,),
    ),
    r"job is deferred\. ++Reason: ++(RMFailure.*+)": Meaning(
        "launch_failed",
        "admin",
        "The scheduler could not start the job on its node, and has set it aside: {message}",
        "The node's `pbs_mom` refused the job or did not answer. Its log says why.",
        (_RELEASE,),
        (TRACE, SHOW_NODES),
    ),
    r"Execution server rejected request.*+|send of job to \S++ failed.*+|unable to run job, (?:send|MOM).*+": Meaning(
        "launch_failed",
        "admin",
        "The PBS server could not hand the job to its node: {message}",
        "The node's `pbs_mom` is down, does not trust the server, or does not know the user. Its log says which.",
        next=(TRACE, SHOW_NODES),
    ),
    r"job is deferred\. ++Reason: ++(NoResources)": Meaning(
        "request_unsatisfiable",
        "user",
        "The scheduler has set the job aside, because it finds no nodes in service that could ever run it: {message}",
        "Compare the request with the nodes. The same is said when the nodes that would do are down.",
        (_RELEASE,),
        (_CHECK_JOB, SHOW_NODES),
    ),
    r"job is deferred\. ++Reason: .++|non-idle state 'Hold'"
    r"|Holds: ++(?:Batch|Defer|System).*+|^ *+((?P<job>\d++)\S*+ ++\S++ ++(?:[A-Z][a-z]++Hold|Deferred)) ++\d": Meaning(
        "held",
        "admin",
        "The scheduler has set the job aside: {message}",
        "Maui and Moab defer a job that they cannot place or start, and hold it after several failures.",
        (_RELEASE,),
        (_CHECK_JOB, SHOW_NODES),
    ),
    r"idle procs do not meet requirements.*+|insufficient idle procs.*+"
    r"|(?<=  )rejected: (?:Reserved|State \(Busy\)|CPU|Memory)": Meaning(
        "resources_busy",
        "wait",
        "The job waits because the nodes that could run it are busy, or kept for other jobs",
        "A node that is too small for the job is passed over in the same words.",
        next=(SHOW_JOB, SHOW_NODES),
    ),
    r"(job (?P<job>\d++)\S*+ requires \d++ procs? for \S++)|NOTE: ++job is blocked": Meaning(
        "unknown",
        "user",
        "The job waits, and an estimate of its start does not say why",
        "The estimate assumes that running jobs use all their walltime, and that no job of higher priority comes.",
        next=(_CHECK_JOB,),
    ),
    r"q(?:stat|del|alter): (?:Unknown Job Id|nonexistent job id|\S++ Job has finished).*+": Meaning(
        "unknown",
        "user",
        "PBS's queue does not hold the job, most likely because it has already ended",
        "The server's history and its logs keep it for longer.",
        next=(SHOW_ENDED, TRACE),
    ),
    r"(?:qstat|qdel|qmgr|pbsnodes): cannot connect to server.*+": Meaning(
        "unknown",
        "admin",
        "The PBS server does not answer, so nothing can be said of the job",
        "Running jobs carry on meanwhile.",
        (Fix("admin", "Check that the server runs and that this host can reach it."),),
        (Step("qstat -B", "It shows whether the server answers."),),
    ),
    r"\bq(?:sub|stat|del): (?!waiting for job|job \S++ (?:ready|completed)|command not found)\w++ \w.++"
    r"|LOG_ERROR::.++": Meaning(
        "unknown",
        "user",
        "PBS reported {message}, and this output does not show what that did to the job",
        "A site may add messages of its own.",
        next=(SHOW_JOB, SHOW_ENDED),
    ),
}
