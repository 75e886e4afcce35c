"""Jobs that their partition does not take: it is closed, they may not use it, or no nodes of it could ever do."""

import math
import shlex
from collections.abc import Iterator

from jobexplain.model.findings import Cause, Finding, Fix
from jobexplain.schedulers.fit import Check
from jobexplain.schedulers.slurm.placement.gates import TIME_LIMIT
from jobexplain.schedulers.slurm.placement.pools import members
from jobexplain.schedulers.slurm.placement.trial import Trial
from jobexplain.schedulers.slurm.waiting.case import Case, blocker, target, time_limit
from jobexplain.schedulers.slurm.waiting.elsewhere import move_account, move_partition, move_qos
from jobexplain.schedulers.slurm.waiting.wording import say_need
from jobexplain.text.phrases import say_count, say_duration, say_list


@blocker("slurm.partition-closed", "Partition closed")
def closed(case: Case) -> Iterator[Finding]:
    """An administrator has set the job's partition `DOWN` or `INACTIVE`, so it starts no jobs.

    The job stays queued until the partition opens again. It can be moved to another one.
    """
    for gate in _refusals(case, "partition_unavailable"):
        move = move_partition(case)
        reopen = f"scontrol update {shlex.quote(f'PartitionName={case.best.name}')} State=UP"
        yield case.finding(
            "partition_unavailable",
            "admin",
            f"cannot start because {case.where} is closed ({gate.has})",
            ["An administrator has stopped it from starting jobs. The job stays queued until it opens.", _others(case)],
            lines=[gate.line],
            fixes=[move, Fix("admin", "Open the partition, once the reason for closing it is gone.", reopen)],
            root=case.where,
        )


@blocker("slurm.not-permitted", "Not allowed in the partition")
def not_permitted(case: Case) -> Iterator[Finding]:
    """The partition admits only some accounts, QOSs or groups, or only jobs in a reservation, and this is none.

    The job never starts there. Move it to another partition, account or QOS, or ask for access.
    """
    for gate in _refusals(case, "not_permitted"):
        switch = {"Account": move_account, "QOS": move_qos}.get(gate.requirement)
        yield case.finding(
            "not_permitted",
            "user",
            f"may not run in {case.where}, which does not take {gate.needs}: it takes {gate.has}",
            ["Waiting does not help.", _others(case)],
            lines=[gate.line, case.job.at("account")],
            fixes=[switch and switch(case), move_partition(case), Fix("admin", "Grant access to the partition.")],
            root=case.where,
        )


@blocker("slurm.partition-limit", "The request breaks a limit of the partition")
def over_partition_limit(case: Case) -> Iterator[Finding]:
    """The job asks for more time, nodes or memory than its partition allows one job, or for too few nodes.

    Slurm accepts such a job, and then leaves it queued for ever. Lower the request, or use another partition.
    """
    longest = (case.best.partition and case.best.partition.max_time) or math.inf
    for gate in _refusals(case, "request_unsatisfiable"):
        by_time = gate.requirement == TIME_LIMIT
        text = f"Lower the time limit to {say_duration(longest)}. The job is ended if it needs longer."
        rule = f"{'requires' if gate.has.startswith('at least') else 'allows'} {gate.has}"
        yield case.finding(
            "request_unsatisfiable",
            "user",
            f"can never start: it asks for {gate.needs}{' of run time' * by_time}, but {case.where} {rule}",
            ["Waiting does not help.", _others(case)],
            lines=[gate.line, case.job.at("time_limit" if by_time else "nodes")],
            fixes=[
                move_partition(case),
                Fix("user", text, case.update(time_limit(longest))) if by_time else _again(case),
            ],
            root=case.where,
        )


@blocker("slurm.never-fits", "No nodes could ever run it")
def never_fits(case: Case) -> Iterator[Finding]:
    """No choice of the partition's nodes has the CPUs, memory, GPUs and features that the job asks for.

    It would not start even if all of them were idle and in service. The fit table shows what each kind of node lacks.
    Ask for less, or use a partition with other nodes.
    """
    trial = case.trial
    if trial and trial.obstacle == "request_unsatisfiable":
        job, nodes = case.job, [part.pool.nodes[0] for part in trial.parts[:3]]
        yield case.finding(
            "request_unsatisfiable",
            "user",
            f"can never start: {_misfit(case, trial)}",
            ["It would not fit even if all the nodes were idle, so waiting does not help.", _others(case)],
            lines=[job.at("tres"), job.at("features"), *(node.line for node in nodes)],
            fixes=[move_partition(case), _again(case)],
            confidence=case.sureness,
            root=case.where,
        )


def _misfit(case: Case, trial: Trial) -> str:
    demand, where = case.demand, case.where
    if case.best.partition and (
        strays := [n for n in demand.required if n not in members(case.snapshot, case.best.name)]
    ):
        return f"it names {say_list(strays)}, which {where} does not have"
    if not trial.parts:
        return f"{where} has no node that it may use"
    fitting = [part for part in trial.parts if part.has_features is not False]
    if not fitting:
        return f"no node that it may use in {where} has the features `{demand.features}`"
    which = f"node of {where}{f' with `{demand.features}`' if demand.features else ''}"
    which = "node that it names" if all(part.pool.mandatory for part in fitting) else which
    for name in fitting[0].least:
        largest = max(fitting, key=lambda part: part.pool.total[name])
        if all(part.pool.total[name] < part.least.get(name, 0) for part in fitting):
            has = f"more than {say_need(name, most)}" if (most := largest.pool.total[name]) else "any"
            return f"it needs {say_need(name, largest.least[name])} on a node, but no {which} has {has}"
    if not trial.suited:
        needs = say_list(say_need(*need) for need in fitting[0].least.items())
        return f"no {which} can give it {needs} together"
    return _too_few(case, trial)


def _too_few(case: Case, trial: Trial) -> str:
    demand, tally = case.demand, trial.when_empty(trial.suited)
    if unfit := [part.pool.nodes[0].name for part in trial.parts if part.pool.mandatory and not part.when_empty]:
        return f"it names {say_list(unfit)}, which lacks what it needs"
    if tally.nodes < demand.min_nodes:
        return f"it needs {say_count(demand.min_nodes, 'node')}, but {case.where} has only {tally.nodes} that would do"
    if not (name := tally.short_of):
        return "some of the nodes that it names are outside its reservation"
    within = f" on {say_count(demand.max_nodes, 'node')}" if demand.max_nodes < math.inf else ""
    return f"it needs {say_need(name, tally.wanted[name])}{within}, but {case.where} can hold only {tally.sums[name]}"


def _refusals(case: Case, cause: Cause) -> list[Check]:
    return [gate for gate in case.best.refusals if gate.cause == cause]


def _others(case: Case) -> str:
    names = [option.name for option in case.options[1:]]
    return f"It cannot start in {say_list(names, last='or')} either, which it also names." if names else ""


def _again(case: Case) -> Fix:
    return Fix("user", "Cancel the job, and submit it with a request that fits.", f"scancel {target(case.job)}")
