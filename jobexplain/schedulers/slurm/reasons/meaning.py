"""A reason in plain words, and the remedies that several reasons share.

Texts and commands may hold `{job}`, `{user}`, `{account}`, `{qos}`, `{partition}` and `{nodes}`.
"""

from jobexplain.model.findings import Fix, Step

SHOW_JOB = Step("scontrol show job {job}", "It shows all that the job asks for, and what it waits for.")
SHOW_NODES = Step("scontrol show node", "It shows what each node has, what is in use, and why a node is out.")
SHOW_PARTITION = Step("scontrol show partition {partition}", "It shows the partition's state, limits and access rules.")
SHOW_RESERVATIONS = Step("scontrol show reservation", "It shows which nodes are reserved, when, and for whom.")
SHOW_QUEUE = Step(
    "squeue -p {partition} -S -p -o '%i|%P|%u|%T|%r|%Q|%S|%e|%l|%D|%C|%m|%N'",
    "It shows the jobs that run in the partition and those that wait, by priority.",
)
SHOW_OUTAGES = Step("sinfo -R", "It lists the nodes that are out of service, and why.")
SHOW_ACCESS = Step(
    "sacctmgr -P show assoc user={user} format=Account,Partition,QOS",
    "It lists the accounts and QOSs that you may use.",
)
SHOW_BUFFER = Step("scontrol show burstbuffer", "It shows the burst buffer's space and each job's part.")
SHOW_RUNS = Step(
    "sacct -D -j {job} -o JobID,State,ExitCode,Start,End,NodeList", "It lists each earlier run and how it ended."
)

RELEASE = Fix("user", "Release the job once the cause is mended. It then queues as usual.", "scontrol release {job}")
SHORTEN = Fix(
    "user",
    "Lower the time limit, if the work can finish sooner. The job is ended when the new limit runs out.",
    "scontrol update JobId={job} TimeLimit=HH:MM:SS",
)
RESUBMIT = Fix("user", "Cancel the job and submit it with a request that fits. It loses its place.", "scancel {job}")
OTHER_PARTITION = Fix(
    "user",
    "Move the job to another partition that you may use. Its nodes and limits may differ.",
    "scontrol update JobId={job} Partition=NAME",
)
OTHER_ACCOUNT = Fix(
    "user",
    "Move the job to another of your accounts, which then pays for it.",
    "scontrol update JobId={job} Account=NAME",
)
OTHER_QOS = Fix(
    "user",
    "Move the job to another QOS that you may use. Its limits and priority may differ.",
    "scontrol update JobId={job} QOS=NAME",
)
START_ESTIMATE = Fix(
    "wait", "Wait. Slurm's estimate of the start, if it has one, may move either way.", "squeue --start -j {job}"
)
