"""Why a queued job does not run, as its comment and the scheduler's log put it."""

from jobexplain.model.findings import Fix
from jobexplain.schedulers.meaning import Meaning
from jobexplain.schedulers.pbs.wording.phrasebook import SHOW_NODES, TRACE, Phrasebook

WAIT = Fix("wait", "Wait. The estimate of the start, if PBS has one, may move either way.", "qstat -T {job}")
SHORTEN = Fix(
    "user",
    "Lower the walltime, if the work can finish sooner. The job is killed when the new limit runs out.",
    "qalter -l walltime=HH:MM:SS {job}",
)
RESUBMIT = Fix("user", "Delete the job and submit it with a request that fits. It loses its place.", "qdel {job}")
MOVE = Fix(
    "user", "Move the job to another queue that you may use. Its nodes and limits may differ.", "qmove OTHER {job}"
)
BRING_BACK = Fix("admin", "List the nodes that are out, mend them, and clear each with `pbsnodes -r`.", "pbsnodes -l")
_SEE_LIMITS = Fix(
    "wait", "Wait for running jobs to end. The `max_` lines of this command give the limits.", "qstat -Qf {queue}"
)
_SEE_SERVER_LIMITS = Fix(
    "wait", "Wait for running jobs to end. The `max_` lines of this command give the limits.", "qstat -Bf"
)

_NAME = r"[\w.@-]+?"
_RESOURCE = r"(?P<resource>\w+)"
_WHO = r"(?P<who>user|group|project)"
_FIGURES = r"\(R:(?P<asked>[^():]+?) A:(?P<free>[^():]+?) T:(?P<total>[^()]+)\)"
_WOULD_EXCEED = r"would exceed (?P<whose>overall|user|group|project).*? limit on resource (?P<resource>\w+?)"
_CLEARS = "The job starts when enough of the jobs that count against the limit have ended."
_TOO_BIG = " If it alone asks for more than the limit, it never starts."


def _limit(says: str, *, of_resource: bool = False) -> Meaning:
    fixes = (_SEE_LIMITS, MOVE) if "{queue}" in says else (_SEE_SERVER_LIMITS,)
    return Meaning("limit", "wait", f"waits because {says}", _CLEARS + _TOO_BIG * of_resource, fixes)


SHORT_OF = Meaning(
    "resources_busy",
    "wait",
    "waits for {what} to come free",
    "{figures}It starts when running jobs have released enough. A smaller or shorter job may start sooner.",
    (WAIT, SHORTEN),
    (SHOW_NODES,),
)
NEVER_ENOUGH = Meaning(
    "request_unsatisfiable",
    "user",
    "can never run, because it asks for {what}",
    "Waiting does not help, unless the site adds such nodes or starts them on demand.",
    (RESUBMIT,),
    (SHOW_NODES,),
)
NO_LICENCE = Meaning(
    "license",
    "wait",
    "waits for a licence, `{resource}`, that other jobs hold",
    "{figures}It starts when one is returned.",
    (WAIT,),
)
QUEUE_STOPPED = Meaning(
    "partition_unavailable",
    "admin",
    "waits because {queue} is not starting any jobs",
    "The queue is stopped, often for maintenance, or only routes jobs on. The job keeps its place.",
    (Fix("admin", "Start the queue.", "qstart {queue}"), MOVE),
)
_NODES_OUT = Meaning(
    "nodes_unavailable",
    "admin",
    "waits because a node that it could use is {state}",
    "PBS names only one obstacle. If other nodes that would fit are just busy, the job starts when they are free.",
    (BRING_BACK, MOVE),
    (SHOW_NODES,),
)
_BUSY = Meaning(
    "resources_busy",
    "wait",
    "waits because the nodes that it needs are in use by other jobs",
    "It starts when enough of them are free at once.",
    (WAIT, SHORTEN),
    (SHOW_NODES,),
)
_NEVER_FITS = Meaning(
    "request_unsatisfiable",
    "user",
    "can never run, because the cluster has too few nodes of the kind that it asks for",
    NEVER_ENOUGH.detail,
    (RESUBMIT,),
    (SHOW_NODES,),
)

COMMENTS = Phrasebook(
    {
        rf"Insufficient amount of (?P<scope>queue|server)? resource:? {_RESOURCE}"
        rf"(?:{_FIGURES}|\((?P<wanted>[^()!]+)!=)?": SHORT_OF,
        r"Not enough (?P<resource>memory|cpus) available": SHORT_OF,
        rf"Queue (?P<queue>{_NAME}) per-{_WHO} limit reached on resource {_RESOURCE}": _limit(
            "the running jobs of its {who} leave too little of the `{resource}` that {queue} allows each {who}",
            of_resource=True,
        ),
        rf"Server per-{_WHO} limit reached on resource {_RESOURCE}": _limit(
            "the running jobs of its {who} leave too little of the `{resource}` that PBS allows each {who}",
            of_resource=True,
        ),
        rf"{_WOULD_EXCEED} in queue (?P<queue>[\w.-]+)": _limit(
            "it would exceed the {whose} limit on `{resource}` in {queue}", of_resource=True
        ),
        rf"{_WOULD_EXCEED} in complex": _limit(
            "it would exceed the cluster's {whose} limit on `{resource}`", of_resource=True
        ),
        rf"{_WHO} has reached queue (?P<queue>{_NAME})??(?:'s)? running": _limit(
            "its {who} already runs as many jobs as {queue} allows"
        ),
        rf"Queue (?P<queue>{_NAME}) (?:per-|job limit reached for){_WHO}": _limit(
            "its {who} already runs as many jobs as {queue} allows"
        ),
        rf"{_WHO} has reached server running": _limit("its {who} already runs as many jobs as the cluster allows"),
        rf"Server (?:per-|job limit reached for){_WHO}": _limit(
            "its {who} already runs as many jobs as the cluster allows"
        ),
        rf"Queue (?P<queue>{_NAME})?? job limit": _limit("{queue} already runs as many jobs as it may"),
        r"Server job limit": _limit("the cluster already runs as many jobs as it may"),
        r"Node has reached (?:job|user|group) run limit": _limit(
            "the nodes that fit already run as many jobs as they may"
        ),
        r"concurrent running subjobs limit": Meaning(
            "limit",
            "wait",
            "waits because its array already runs as many subjobs as it was told to run at once",
            "The next starts when one ends.",
            (
                Fix(
                    "user",
                    "Raise the array's own cap. It then takes more of your share.",
                    "qalter -W max_run_subjobs=N {job}",
                ),
            ),
        ),
        r"Queue not started|Queue not an execution queue|Queue is configured to be ignored": QUEUE_STOPPED,
        r"Dedicated time|interfere with a (?:confirmed)? reservation": Meaning(
            "reservation",
            "wait",
            "waits because it would run into time that is set aside, as for maintenance",
            "It starts after that time, or before it if its walltime is short enough.",
            (
                SHORTEN,
                Fix("wait", "Wait. This lists the reservations; the site announces dedicated time.", "pbs_rstat"),
            ),
        ),
        r"conflict with reservation or top job": Meaning(
            "priority",
            "wait",
            "waits because the free nodes are being kept for a job ahead of it, or for a reservation",
            "It would not end before they are needed. It starts after that, or now if its walltime is short enough. "
            "`pbs_rstat` shows whether there is a reservation.",
            (SHORTEN, WAIT),
        ),
        r"interfere with (?:a top|backfill) job|strict (?:sorted|fifo) order|starving job|formula threshold": Meaning(
            "priority", "wait", "waits because other jobs go first", "It starts when its turn comes.", (WAIT, SHORTEN)
        ),
        r"(?:run|runs) in (?:non)?primetime|cross into (?:non)?-?prime": Meaning(
            "begin_time",
            "wait",
            "waits because {queue} runs jobs only at certain hours, and it does not fit into the present ones",
            "The site divides the week into prime and non-prime time. The job starts with a period that it fits.",
            (WAIT, SHORTEN),
        ),
        r"zero shares for fairshare": Meaning(
            "not_permitted",
            "admin",
            "cannot start because its owner has no share of the cluster",
            "The scheduler runs no job of a user or group with zero shares, however long it waits.",
            (Fix("admin", "Give the owner shares in the scheduler's `resource_group` file.", "pbsfs"),),
        ),
        r"ineligible state: (?P<state>down|offline|state-unknown|stale|maintenance|unresolvable)": _NODES_OUT,
        r"ineligible state: (?:wait-)?provisioning|ineligible state: sleep": Meaning(
            "nodes_booting",
            "wait",
            "waits for a node that is asleep or being set up",
            "It starts when the node is up.",
            (WAIT,),
            (SHOW_NODES,),
        ),
        r"Specified \w+? does not exist: (?P<name>[\w.-]+)": Meaning(
            "request_unsatisfiable",
            "user",
            "can never run, because it asks for node {name}, which does not exist",
            "",
            (RESUBMIT,),
            (SHOW_NODES,),
        ),
        r"Not enough total nodes|can't fit in the largest placement set": _NEVER_FITS,
        r"Not enough (?:of the right type of|free)? nodes|No available resources on nodes|ineligible state"
        r"|exclusive node and node is in use|too few free resources"
        r"|Placement set is too small|preempt enough work|too loaded to run": _BUSY,
        r"PBS Error: |Failed to run: |Cannot provision|Internal Scheduling Error|Node has no PBS license": Meaning(
            "launch_failed",
            "admin",
            "was picked to run, but PBS could not start it",
            "PBS tries again in each scheduling cycle, and holds the job after too many tries.",
            (
                Fix(
                    "admin",
                    "Look for the error in the logs of the server and of the job's first node.",
                    "tracejob -n 7 {job}",
                ),
            ),
            (TRACE,),
        ),
    }
)
