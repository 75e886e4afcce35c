"""What the errors of Grid Engine's commands and daemons mean."""

from jobexplain.model.findings import Fix, Step
from jobexplain.schedulers.meaning import Meaning

_DETAILS = Step("qstat -j {job}", "It shows the job's request, its errors and the scheduler's remarks.")
_ACCOUNTING = Step("qacct -j {job}", "Once the job has ended, it shows how, with its limits and its use.")
_QUEUES = Step("qstat -f -explain aE", "It shows each queue's state, and why one is in error.")

COMPLAINTS = {
    r"queue \S++ marked QERROR .++": Meaning(
        "nodes_unavailable",
        "admin",
        "A queue takes no jobs because one failed to start there: {message}",
        "The queue stays in the state `E` until the error is cleared.",
        (Fix("admin", "Mend what the host's messages file names, and clear the error.", "qmod -cq QUEUE"),),
        (_QUEUES,),
    ),
    r"can't (?:open (?:output|error) file \"|stat\(\) \"|chdir to /).++": Meaning(
        "launch_failed",
        "user",
        "A host could not start the job: {message}",
        "The job then waits in the state `Eqw`, and Grid Engine does not try it again by itself.",
        (Fix("user", "Make that path usable on the hosts, then clear the error.", "qmod -cj {job}"),),
        (_DETAILS,),
    ),
    r"(invalid pe job range setting for job (?P<job>\d++))": Meaning(
        "request_unsatisfiable",
        "user",
        "The job asks for more slots than its parallel environment has in all: {message}",
        "A new environment has 0 slots until an administrator sets `slots`.",
        next=(_DETAILS, Step("qconf -spl", "It lists the environments, and `qconf -sp NAME` shows each one's slots.")),
    ),
    r"can't get password entry for user \S++": Meaning(
        "launch_failed",
        "admin",
        "A host could not start the job, because it does not know the job's owner: {message}",
        "The account is missing there, or the host has lost its directory service. The job waits in the state `Eqw`.",
        (Fix("admin", "Make the user known on the host, then clear the error.", "qmod -cj {job}"),),
        (_DETAILS,),
    ),
    r"Your \"?q(?:rsh|login)\"? request could not be scheduled": Meaning(
        "resources_busy",
        "user",
        "The interactive job was to start at once, and no queue could take it",
        "The queues are full, or none of them takes interactive jobs of that size.",
        (Fix("user", "Let it wait in line.", "qrsh -now no"),),
        (_QUEUES,),
    ),
    r"Following jobs do not exist|denied: job \"\d++\" does not exist": Meaning(
        "unknown",
        "user",
        "Grid Engine's queue does not hold the job, most likely because it has already ended",
        "`qstat` forgets a job at its end. Accounting keeps it.",
        next=(_ACCOUNTING,),
    ),
    r"error: job id \d++ not found": Meaning(
        "unknown",
        "user",
        "Grid Engine's accounting has no record of the job, so it has not ended, or was deleted before it started",
        "A record is written some seconds after the end, and old ones are moved to other files.",
        next=(_DETAILS,),
    ),
    r"unable to read qmaster name.*+|commlib error: .++|failed receiving gdi request.*+"
    r"|Please set the environment variable SGE_ROOT": Meaning(
        "unknown",
        "admin",
        "This host cannot reach Grid Engine's master daemon: {message}",
        "The daemon is down or overloaded, or the cluster's `settings.sh` was not read. Running jobs carry on.",
        (Fix("admin", "Check that sge_qmaster runs on the host that `act_qmaster` names."),),
        (Step("qstat -g c", "Once the master answers, it shows how each queue stands."),),
    ),
    r"(?<=\|[CE]\|).++": Meaning(
        "unknown",
        "admin",
        "Grid Engine logged {message}, and this output does not show what that did to the job",
        "Many such errors do no harm.",
        next=(_DETAILS, _ACCOUNTING, _QUEUES),
    ),
}
