"""What the errors of Slurm's commands and daemons mean."""

from jobexplain.model.findings import Cause, Fix, Step
from jobexplain.schedulers.meaning import Meaning

_PING = Step("scontrol ping", "It shows whether the controller answers.")
_NODES_OUT = Step("sinfo -R", "It shows which nodes are out of service, and why.")
_ACCOUNTING = Step(
    "sacct -j {job} -o JobID,State,ExitCode,Elapsed,Timelimit,ReqMem,MaxRSS,NodeList", "It shows how the job ended."
)
_QUEUE = Step("squeue --me -l", "It shows your jobs, and the reason for which each waits.")
_MUNGE = Fix(
    "admin", "Check that munged runs on every host, with the same key and the same time.", "munge -n | unmunge"
)
_COMMAND = r"\b(?:srun|salloc|squeue|sinfo|sacct|sacctmgr|scontrol|scancel|sstat|sprio|slurmstepd(?:-[\w.-]++)?)"
_REPORTED = r"(?i:slurm.{0,60}?\b(?:state|status))(?: is| was)?[:= ]++['\"`]?"  # by a workflow tool
_DAEMON = r"(?:\bslurm(?:ctld|d|dbd)(?:\[\d++\])?: |\d\dT\d\d:\d\d:\d\d\.\d{3}\] (?:\[[\w. ]++\] )?)"


def _node_fault(says: str, detail: str, remedy: str, command: str | None = None) -> Meaning:
    return Meaning("nodes_unavailable", "admin", says, detail, (Fix("admin", remedy, command),), (_NODES_OUT,))


def _reported(cause: Cause, what: str, remedy: str) -> Meaning:
    says = f"The job {what}, by the state that the tool which submitted it reports"
    return Meaning(cause, "user", says, "Slurm's own record says more.", (Fix("user", remedy),), (_ACCOUNTING,))


EMPTY_QUEUE = Meaning(
    "unknown",
    "user",
    "The queue shows no job, most likely because the job has already ended",
    "`squeue` forgets a job minutes after its end, and a job that fails at once may never be seen there.",
    next=(Step("sacct -X -S now-2days -o JobID,JobName,State,ExitCode,End", "It shows how your last jobs ended."),),
)

COMPLAINTS = {
    r"Munge decode failed: (?:Expired|Rewound) credential": _node_fault(
        "Slurm's hosts reject each other's messages because their clocks differ, so no job starts on those nodes",
        "A message is signed with the time, and counts for only five minutes.",
        "Set the clocks of the controller and the nodes from one time server.",
        "timedatectl",
    ),
    r"Munge (?:de|en)code failed.*+|Protocol authentication error": Meaning(
        "unknown",
        "admin",
        "Slurm's hosts cannot prove who they are to each other, because its MUNGE service is down or its keys differ",
        "Commands fail on such a host, and a node takes no jobs.",
        (_MUNGE,),
        (_PING, _NODES_OUT),
    ),
    r"gres/\S++ count (?:reported lower|too low).*+|Low RealMemory|Low socket\*core\*thread count"
    r"|(?<=_slurm_rpc_node_registration )node=\S++ Invalid argument": _node_fault(
        "A node takes no jobs because it reports less hardware than Slurm is told that it has: {message}",
        "Slurm drains a node whose memory, CPUs or GPUs fall short of its line in `slurm.conf`.",
        "Mend the node, or put what this prints there into `slurm.conf`. Then resume the node.",
        "slurmd -C",
    ),
    r"Reason=(?:Kill task failed|Node unexpectedly rebooted|Not responding|Prolog error|Epilog error)": _node_fault(
        "A node is out of service and takes no jobs: {message}",
        "Slurm took it out by itself.",
        "Read the node's slurmd log, mend the cause, and resume the node.",
    ),
    r"slurmd initialization failed|Unable to determine this slurmd's NodeName|Unable to register: .++": _node_fault(
        "A node takes no jobs because its daemon, slurmd, cannot start or join the cluster: {message}",
        "The errors before that line say why.",
        "Start slurmd by hand on the node, and mend the first error that it prints.",
        "slurmd -D -vv",
    ),
    r"can't find address for host [\w.-]++|power_save: program exit status of [1-9]\d*+": _node_fault(
        "Slurm's controller cannot reach or power up a node: {message}",
        "The node's name does not resolve, or the program that should start it has failed.",
        "Check the node's `NodeAddr` and its entry in DNS, and the log of the resume program.",
    ),
    r"Something is wrong with the boot of the nodes|Prolog hung on node \S++"
    r"|Nodes \S++ are still not ready": _node_fault(
        "The job got its nodes, but they did not become ready in time: {message}",
        "They did not boot, or their prolog hangs.",
        "Read the log of the resume program, and the nodes' slurmd log.",
    ),
    r"\b(?:Insufficient\w*Capacity|(?:Vcpu|Instance|MaxSpotInstanceCount)\w*Exceeded|ZONE_RESOURCE_POOL_EXHAUSTED"
    r"|SkuNotAvailable)": _node_fault(
        "The cloud did not supply the machines for nodes that were to be powered up: {message}",
        "It has none of that type left in the zone, or the account's quota is reached. Their jobs are requeued.",
        "Allow other machine types or zones, or ask the provider for a larger quota.",
    ),
    r"(?<=_slurm_rpc_submit_batch_job: )(?!JobI[dD]=)[A-Z].++"
    r"|JobI[dD]=\S++ (?:never runnable|can't run in).*+": Meaning(
        "request_unsatisfiable",
        "user",
        "Slurm's controller found that it cannot run a job as it was asked for: {message}",
        "Waiting does not help.",
        next=(Step("sbatch --test-only -v SCRIPT", "It gives Slurm's answer to the request, and submits nothing."),),
    ),
    r"Invalid MPI type '\w++'|cannot (?:find mpi plugin|create mpi context) for \S++": Meaning(
        "launch_failed",
        "user",
        "`srun` started nothing, because this Slurm lacks the MPI plugin that was asked for: {message}",
        "The plugins' names change when Slurm or PMIx is upgraded.",
        (Fix("user", "Give `--mpi` one of the types that this lists.", "srun --mpi=list"),),
    ),
    rf"{_REPORTED}TIMEOUT": _reported("timeout", "reached its time limit", "Ask for more time with `--time`."),
    rf"{_REPORTED}OUT_OF_ME": _reported("out_of_memory", "ran out of memory", "Ask for more memory with `--mem`."),
    rf"{_REPORTED}NODE_FAIL": _reported("node_failure", "lost a node", "Submit it again."),
    r"Job \d++ (to start at \S++(?: a)? using \d++ processors on .++)": Meaning(
        "unknown",
        "wait",
        "Slurm would accept the request, and expects the job {message}",
        "That is the answer of `--test-only`, which queues nothing. The time is an estimate, and often too late.",
        next=(_QUEUE,),
    ),
    r"Invalid job id specified|Slurm job \d++ has expired|Job/step already completing or completed": Meaning(
        "unknown",
        "user",
        "Slurm's controller does not know the job, most likely because it has already ended",
        "The controller forgets a job minutes after its end. Accounting keeps it.",
        next=(_ACCOUNTING,),
    ),
    r"Unable to contact slurm controller|Socket timed out on send/recv|Zero Bytes were transmitted"
    r"|slurm_load_\w++(?: error)?: .++|Slurmctld\(primary\S* at \S++ (?:is|are) DOWN": Meaning(
        "unknown",
        "admin",
        "Slurm did not answer, because its controller or a node's daemon is down, overloaded or out of reach",
        "Running jobs carry on meanwhile, and waiting jobs keep their place.",
        (
            Fix("wait", "Try again in a few minutes."),
            Fix("admin", "If it lasts, check the controller and read its log.", "systemctl status slurmctld"),
        ),
        (_PING,),
    ),
    r"Slurm accounting storage is disabled|slurm_persist_conn_open\w*+: .++|Problem talking to the database": Meaning(
        "unknown",
        "admin",
        "Slurm's accounting is off or does not answer, so it cannot say how a job ended",
        "The controller knows a job until minutes after its end, and the job's output file stays.",
        next=(Step("scontrol show job {job}", "It shows how the job stands, until minutes after its end."),),
    ),
    r"(?<=slurmstepd: error: )couldn't chdir to .++": Meaning(
        "launch_failed",
        "user",
        "The job's working folder cannot be entered on its node: {message}",
        "The script then runs in /tmp, where its relative paths lead nowhere.",
        (Fix("user", "Submit it from a folder that the nodes mount, or name one with `--chdir`."),),
    ),
    rf"(?:{_DAEMON}|{_COMMAND}: )fatal: (.++)": Meaning(
        "unknown",
        "admin",
        "A part of Slurm gave up with {message}",
        "A daemon stays down after such a line, until it is started again.",
        next=(_PING, _NODES_OUT),
    ),
    rf"(?:{_DAEMON}|{_COMMAND}: )error: (.++)": Meaning(
        "unknown",
        "user",
        "Slurm reported {message}, and this output does not show what that did to the job",
        "Many such errors do no harm.",
        next=(_ACCOUNTING, _QUEUE, _NODES_OUT),
    ),
}
