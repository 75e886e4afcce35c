"""Another partition, QOS or account in which the job would fare better, and which its owner may use."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from msgspec import structs

from jobexplain.model.findings import Fix
from jobexplain.model.snapshot import Snapshot, derived
from jobexplain.schedulers.slurm.accounts import Association, Qos, association_of
from jobexplain.schedulers.slurm.cluster import Partition
from jobexplain.schedulers.slurm.jobs import SlurmJob
from jobexplain.schedulers.slurm.placement.options import Option, option_in
from jobexplain.schedulers.slurm.waiting.caps import breaches
from jobexplain.schedulers.slurm.waiting.case import Case


def other_partition(case: Case) -> Option | None:
    """One that has room now. If the job is stuck where it is, one that is only busy will do."""
    job = case.job
    request = (job.owner, job.group, job.account, job.qos, job.queue, job.time_limit, job.time_min, case.demand)
    known = _chosen(case.snapshot)
    if request not in known:
        known[request] = None if job.reservation else min(_usable(case), key=lambda o: _rank(case, o), default=None)
    return known[request]


@derived
def _chosen(snapshot: Snapshot) -> dict[object, Option | None]:
    return {}


def _usable(case: Case) -> Iterator[Option]:
    snapshot, job = case.snapshot, case.job
    stuck = case.best.refusals or (case.trial and case.trial.obstacle in ("request_unsatisfiable", "nodes_unavailable"))
    tied = any(a.account == job.account and a.partition for a in _associations(snapshot).get(job.owner or "", ()))
    for partition in snapshot.all(Partition):
        # Without its access rules, which sinfo does not show, nothing says that the owner may use it.
        closed = partition.state != "UP" or partition.hidden or partition.allow_groups is None
        if closed or partition.name in job.partitions:
            continue
        if tied and not association_of(snapshot, job.account, job.owner, partition.name):
            continue
        option = option_in(snapshot, job, case.demand, partition.name)
        trial = option.trial
        has_room = trial and (trial.fits_now or (stuck and trial.obstacle == "resources_busy"))
        if has_room and _is_clear(case, job, option):
            yield option


def _is_clear(case: Case, job: SlurmJob, option: Option) -> bool:
    passes = all(gate.outcome == "fits" for gate in option.gates)
    return passes and not any(breach.proven for breach in breaches(case.snapshot, job, case.demand, option.name))


def _rank(case: Case, option: Option) -> tuple[object, ...]:
    """Keep a job without GPUs off the nodes that have them."""
    parts = option.trial.open if option.trial else []
    wasteful = all(part.pool.nodes[0].gres and not any("/" in name for name in part.least) for part in parts)
    return option.trouble, wasteful, not (option.partition and option.partition.default), option.name


def move_partition(case: Case) -> Fix | None:
    if not (option := other_partition(case)):
        return None
    room = "which has room for it now" if option.trouble == 0 else "where it fits once running jobs make room"
    text = f"Move the job to partition {option.name}, {room}. Jobs that wait there may go first, and its "
    text += "nodes and charges may differ."
    return Fix("user", text, case.update(f"Partition={option.name}"))


def move_qos(case: Case) -> Fix | None:
    job = case.job
    own = association_of(case.snapshot, job.account, job.owner, case.best.name)
    for name in sorted((own and own.qos) or (), key=lambda name: name != "normal"):  # the others have a purpose
        if name != job.qos and case.snapshot.get(Qos, name) and _would_clear(case, structs.replace(job, qos=name)):
            text = f"Move the job to QOS {name}, whose limits it meets. Its priority and charges may differ."
            return Fix("user", text, case.update(f"QOS={name}"))
    return None


def move_account(case: Case) -> Fix | None:
    job = case.job
    for other in _associations(case.snapshot).get(job.owner or "", ()):
        usable = other.partition in ("", case.best.name) and job.qos in (other.qos or ())
        if usable and other.account != job.account and _would_clear(case, structs.replace(job, account=other.account)):
            text = f"Move the job to your account {other.account}, if the work belongs there. That account then pays."
            return Fix("user", text, case.update(f"Account={other.account}"))
    return None


def _would_clear(case: Case, changed: SlurmJob) -> bool:
    return _is_clear(case, changed, option_in(case.snapshot, changed, case.demand, case.best.name))


@derived
def _associations(snapshot: Snapshot) -> dict[str, Sequence[Association]]:
    by_user = defaultdict(list)
    for association in snapshot.all(Association):
        if association.user:
            by_user[association.user].append(association)
    return dict(by_user)
