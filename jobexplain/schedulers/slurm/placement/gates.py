"""A partition's own rules: whether it is open, who may use it, and how large and long a job may be."""

import math
from collections.abc import Iterator, Sequence

from jobexplain.model.snapshot import Snapshot
from jobexplain.schedulers.fit import Check, check_condition
from jobexplain.schedulers.slurm.accounts import Membership, Qos, lineage
from jobexplain.schedulers.slurm.cluster import Partition
from jobexplain.schedulers.slurm.jobs import SlurmJob
from jobexplain.schedulers.slurm.placement.demand import Demand
from jobexplain.schedulers.slurm.placement.reserved import shortest_run
from jobexplain.text.phrases import say_count, say_duration, say_list, say_size

TIME_LIMIT = "Time limit"


def gates(snapshot: Snapshot, job: SlurmJob, demand: Demand, partition: Partition) -> list[Check]:
    """A check for each rule that the partition has."""
    checks = [*_size(snapshot, job, demand, partition), *_access(snapshot, job, partition)]
    if state := partition.state:
        is_open = state in ("UP", "DRAIN")  # one that drains still starts the jobs that it has
        line = partition.at("state")
        checks.append(
            check_condition(
                "Partition", is_open, "UP", state, otherwise="not_now", cause="partition_unavailable", line=line
            )
        )
    return checks


def _size(snapshot: Snapshot, job: SlurmJob, demand: Demand, partition: Partition) -> Iterator[Check]:
    qos = snapshot.get(Qos, job.qos)
    exempt = (qos and qos.flags) or ()
    run, nodes = shortest_run(job), say_count(demand.min_nodes, "node")
    if (longest := partition.max_time) and "PartitionTimeLimit" not in exempt:
        met = None if run is None else run <= longest
        needs, has = say_duration(run) if run else "unknown", say_duration(longest)
        yield check_condition(
            TIME_LIMIT, met, needs, has if longest == math.inf else f"at most {has}", line=partition.at("max_time")
        )
    if (most := partition.max_nodes) is not None and demand.min_nodes > most and "PartitionMaxNodes" not in exempt:
        yield check_condition("Nodes", False, nodes, f"at most {most:,.0f}", line=partition.at("max_nodes"))
    if job.max_nodes and job.max_nodes < (partition.min_nodes or 0) and "PartitionMinNodes" not in exempt:
        yield check_condition("Nodes", False, nodes, f"at least {partition.min_nodes}", line=partition.at("max_nodes"))
    if (memory := partition.max_memory_per_node) and job.memory_per_node:
        needs, has = f"{say_size(job.memory_per_node)} of memory on a node", f"at most {say_size(memory)}"
        yield check_condition(
            "Memory limit", job.memory_per_node <= memory, needs, has, line=partition.at("max_memory_per_node")
        )


def _access(snapshot: Snapshot, job: SlurmJob, partition: Partition) -> Iterator[Check]:
    def rule(requirement: str, met: bool | None, needs: str, has: str) -> Check:
        return check_condition(requirement, met, needs, has, cause="not_permitted", line=partition.at("allow_groups"))

    def listed(
        what: str, name: str | None, allowed: Sequence[str] | None, denied: Sequence[str] | None
    ) -> Iterator[Check]:
        if allowed or denied:
            met = None if name is None else name in allowed if allowed else name not in (denied or ())
            # Later releases extend an account's place on a list to the accounts below it.
            if what == "account" and name and {*(allowed or denied or ())} & {*lineage(snapshot, name)[1:]}:
                met = None if name not in (allowed or denied or ()) else met
            has = (
                f"only {what} {say_list(allowed, last='or')}" if allowed else f"any {what} but {say_list(denied or ())}"
            )
            yield rule(what[0].upper() + what[1:], met, f"{what} {name or 'unknown'}", has)

    yield from listed("account", job.account, partition.allow_accounts, partition.deny_accounts)
    yield from listed("QOS", job.qos, partition.allow_qos, partition.deny_qos)
    if groups := partition.allow_groups:
        member = snapshot.get(Membership, job.owner)
        met = job.group in groups or (not member.groups.isdisjoint(groups) if member else None)
        yield rule("Group", met, f"user {job.owner or 'unknown'}", f"only members of {say_list(groups, last='or')}")
    if partition.root_only:
        yield rule("User", job.owner == "root" or None, f"user {job.owner or 'unknown'}", "only jobs that root submits")
    if partition.needs_reservation:
        met = None if job.reservation is None else bool(job.reservation)
        yield rule("Reservation", met, "a job outside a reservation", "only jobs in a reservation")
