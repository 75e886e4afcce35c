"""The captures of a made-up Slurm cluster, in the forms that a survey collects."""

import random
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from jobexplain.model.capture import Capture
from jobexplain.schedulers.clock import CLOCK
from jobexplain.schedulers.slurm import queries
from jobexplain.schedulers.slurm.live.commands import recent_records
from jobexplain.text.nodesets import fold

NOW = datetime(2026, 3, 1, 6)
NODE_CPUS = 32
PARTITIONS = ("batch", "long", "short", "large")

_ENDINGS = {"COMPLETED": 80, "FAILED": 10, "TIMEOUT": 4, "CANCELLED": 4, "OUT_OF_MEMORY": 2}
_QUEUE_HEADER = (
    "JOBID|JOBID|USER|ACCOUNT|QOS|PARTITION|STATE|REASON|PRIORITY|NICE|SUBMIT_TIME|ELIGIBLE_TIME|START_TIME|END_TIME|"
    "TIME|TIME_LIMIT|NODELIST|NODES|CPUS|TASKS|NTASKS_PER_NODE|CPUS_PER_TASK|MIN_CPUS|MIN_MEMORY|TRES_ALLOC|"
    "TRES_PER_NODE|TRES_PER_JOB|TRES_PER_TASK|OVER_SUBSCRIBE|REQ_NODES|RESERVATION|LICENSES|DEPENDENCY|RESTART_COUNT|"
    "FEATURES"
)
_RECORDS_HEADER = (
    "JobID|JobIDRaw|User|Account|Partition|QOS|State|ExitCode|Submit|Start|End|Elapsed|Timelimit|AllocCPUS|NNodes|"
    "AllocTRES|NodeList|JobName"
)


@dataclass(frozen=True)
class MadeJob:
    id: int | str
    user: str
    state: str = "PENDING"
    reason: str = "None"
    node: str = ""  # where it runs or ran; for a waiting job, the node that it asks for
    partition: str = "batch"
    name: str = "solve"
    cpus: int = 4
    limit_hours: int = 10
    age_hours: float = 2  # since it was submitted and, unless it waits, started
    run_hours: float = 1  # of a job that has ended
    exit_code: int = 0
    dependency: str = "(null)"
    priority: int = 1000


def large_cluster(job_count: int, seed: int = 1, *, all_queued: bool = False) -> list[Capture]:
    """A full cluster with a tenth as many nodes as jobs. A third each run, wait, and ended in the last day.

    With `all_queued` the ended jobs do not count, and more wait in their place.
    """
    chance = random.Random(seed)
    nodes = {f"n{number:05}": PARTITIONS[number * 40 // job_count] for number in range(job_count // 10)}
    names = list(nodes)
    drained = dict.fromkeys(names[::100], "bad DIMM")
    working = [name for name in names if name not in drained]
    users = [f"user{number}" for number in range(max(job_count // 100, 2))]
    jobs = [
        MadeJob(number, chance.choice(users), "RUNNING", node=node, partition=nodes[node], cpus=cpus, age_hours=age)
        for number, (node, cpus) in enumerate(((node, cpus) for node in working for cpus in (16, 8, 8)), 1)
        for age in [chance.uniform(0.1, 9)]
    ]
    while len(jobs) < job_count * 2 // 3:
        node, state = chance.choice(working), chance.choices(*zip(*_ENDINGS.items(), strict=True))[0]
        common = {"node": node, "partition": nodes[node], "age_hours": chance.uniform(2, 24)}
        jobs.append(MadeJob(len(jobs) + 1, chance.choice(users), state, exit_code=int(state == "FAILED"), **common))
    failed = [job for job in jobs if job.state == "FAILED"]
    total = job_count + (sum(job.state != "RUNNING" for job in jobs) if all_queued else 0)
    while len(jobs) < total:
        node, broken = chance.choice(list(drained)), chance.choice(failed)
        usual = {
            "user": chance.choice(users),
            "partition": chance.choice(PARTITIONS),
            "cpus": chance.choice((1, 4, 16, 32)),
            "limit_hours": chance.randint(1, 48),
            "age_hours": chance.uniform(0, 40),
            "priority": chance.randint(1, 10**6),
        }
        kinds = (
            {"reason": "Priority"},
            {"reason": "Resources"},
            {"reason": "JobHeldUser", "priority": 0},
            {"reason": "Dependency", "dependency": f"afterok:{len(jobs)}(unfulfilled)"},
            {"reason": "DependencyNeverSatisfied", "dependency": f"afterok:{broken.id}(failed)", "user": broken.user},
            {"reason": "PartitionTimeLimit", "limit_hours": 100},
            {"reason": f"ReqNodeNotAvail, UnavailableNodes:{node}", "node": node, "partition": nodes[node]},
        )
        jobs.append(MadeJob(len(jobs) + 1, **usual | chance.choices(kinds, (75, 2, 5, 12, 2, 2, 2))[0]))
    return captures_of(jobs, nodes, drained)


def captures_of(jobs: Sequence[MadeJob], nodes: Mapping[str, str], drained: Mapping[str, str]) -> list[Capture]:
    """`nodes` gives each node's partition, and `drained` a node's reason."""
    held: Counter[str] = Counter()
    for job in jobs:
        held[job.node] += job.cpus if job.state == "RUNNING" else 0
    queued = (job for job in jobs if job.state in ("PENDING", "RUNNING", "CONFIGURING", "COMPLETING"))
    answers = {
        CLOCK: [f"{NOW.isoformat()}+0000"],
        recent_records(None, timedelta(days=1)): [_RECORDS_HEADER, *map(_record, jobs)],
        queries.QUEUE: [_QUEUE_HEADER, *map(_queue_row, queued)],
        queries.NODES: [_node(name, nodes[name], held[name], drained.get(name)) for name in nodes],
        queries.PARTITIONS: [_partition(name, nodes) for name in dict.fromkeys(nodes.values())],
        queries.RESERVATIONS: ["No reservations in the system"],
    }
    return [
        Capture(
            name=query.name or query.command,
            text="\n".join(lines) + "\n",
            captured_at=NOW.replace(tzinfo=UTC),
            live=True,
            cluster_wide=query.cluster_wide,
        )
        for query, lines in answers.items()
    ]


def _ago(hours: float) -> str:
    return (NOW - timedelta(hours=hours)).isoformat(timespec="seconds")


def _duration(hours: float) -> str:
    minutes = round(hours * 60)
    return f"{minutes // 1440}-{minutes // 60 % 24:02}:{minutes % 60:02}:00"


def _tres(job: MadeJob) -> str:
    return f"cpu={job.cpus},mem={job.cpus}G,node=1,billing={job.cpus}"


def _record(job: MadeJob) -> str:
    start, end, elapsed, node = _ago(job.age_hours), _ago(job.age_hours - job.run_hours), job.run_hours, job.node
    if job.state == "PENDING":
        start, end, elapsed, node = "Unknown", "Unknown", 0, "None assigned"
    elif job.state == "RUNNING":
        end, elapsed = "Unknown", job.age_hours
    return (
        f"{job.id}|{job.id}|{job.user}|physics|{job.partition}|normal|{job.state}|{job.exit_code}:0|"
        f"{_ago(job.age_hours)}|{start}|{end}|{_duration(elapsed)}|{_duration(job.limit_hours)}|{job.cpus}|1|"
        f"{_tres(job)}|{node}|{job.name}"
    )


def _queue_row(job: MadeJob) -> str:
    submitted, limit = _ago(job.age_hours), _duration(job.limit_hours)
    if job.state == "PENDING":
        run, asked = f"N/A|N/A|0:00|{limit}|", job.node
    else:
        end = _ago(job.age_hours - (job.run_hours if job.state == "COMPLETING" else job.limit_hours))
        run, asked = f"{submitted}|{end}|{_duration(job.age_hours)}|{limit}|{job.node}", ""
    return (
        f"{job.id}|{str(job.id).partition('_')[0]}|{job.user}|physics|normal|{job.partition}|{job.state}|{job.reason}|"
        f"{job.priority}|0|{submitted}|{submitted}|{run}|1|{job.cpus}|1|0|{job.cpus}|{job.cpus}|1G|{_tres(job)}|"
        f"N/A|N/A|N/A|OK|{asked}|(null)|(null)|{job.dependency}|0|(null)"
    )


def _node(name: str, partition: str, held: int, reason: str | None) -> str:
    state = "ALLOCATED" if held >= NODE_CPUS else "MIXED" if held else "IDLE"
    return (
        f"NodeName={name} Arch=x86_64 CoresPerSocket=16\n"
        f"   CPUAlloc={held} CPUEfctv={NODE_CPUS} CPUTot={NODE_CPUS} CPULoad={held}.00\n"
        "   AvailableFeatures=(null)\n   ActiveFeatures=(null)\n   Gres=(null)\n"
        f"   RealMemory=128000 AllocMem={held * 1024} FreeMem=90000 Sockets=2 Boards=1\n"
        f"   State={state}{'+DRAIN' if reason else ''} ThreadsPerCore=1 TmpDisk=0 Weight=1 Owner=N/A MCS_label=N/A\n"
        f"   Partitions={partition}\n   CfgTRES=cpu={NODE_CPUS},mem=125G,billing={NODE_CPUS}\n"
        + (f"   Reason={reason} [root@{_ago(50)}]\n" if reason else "")
    )


def _partition(name: str, nodes: Mapping[str, str]) -> str:
    members = [node for node, partition in nodes.items() if partition == name]
    return (
        f"PartitionName={name}\n   AllowGroups=ALL AllowAccounts=ALL AllowQos=ALL\n"
        f"   MaxNodes=UNLIMITED MaxTime=2-00:00:00 MinNodes=0 LLN=NO MaxCPUsPerNode=UNLIMITED\n"
        f"   Nodes={fold(members)}\n   PriorityJobFactor=1 PriorityTier=1 RootOnly=NO ReqResv=NO OverSubscribe=NO\n"
        f"   State=UP TotalCPUs={len(members) * NODE_CPUS} TotalNodes={len(members)} SelectTypeParameters=NONE\n"
    )
