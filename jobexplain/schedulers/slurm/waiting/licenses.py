"""Jobs that wait for software licences."""

import re
from collections.abc import Iterator

from jobexplain.model.findings import Finding, Fix
from jobexplain.model.snapshot import Snapshot, derived
from jobexplain.schedulers.slurm.cluster import License, Reservation
from jobexplain.schedulers.slurm.jobs import SlurmJob
from jobexplain.schedulers.slurm.placement.holders import latest_end, running_jobs
from jobexplain.schedulers.slurm.waiting.case import Case, blocker, target
from jobexplain.schedulers.slurm.waiting.wording import say_jobs
from jobexplain.text.phrases import say_count

_REQUEST = re.compile(r"([^,;|:*=]++)(?:[:*=](\d{1,9}))?")


@blocker("slurm.license", "Too few licences")
def short_of_licenses(case: Case) -> Iterator[Finding]:
    """The job asks for software licences with `--licenses`, and too few are free.

    It can start when the jobs that hold them end. If it asks for more than the cluster has, it never starts.
    """
    asked = _listed(case.job.licenses)
    known = ((case.snapshot.get(License, name), count) for name, count in asked.items())
    short = [
        (found, count)
        for found, count in known
        if found and found.free is not None and found.free - sum(kept for _, kept in _set_aside(case, found)) < count
    ]
    if "|" in (case.job.licenses or ""):  # any one will do
        short = sorted(short, key=lambda pair: pair[1] > (pair[0].total or 0))[: len(short) == len(asked)]
    for found, count in short:
        needs, total = say_count(count, f"{found.name} licence"), found.total or 0
        lines = [case.job.at("licenses"), found.at("total")]
        if found.total is not None and count > total:
            yield case.finding(
                "request_unsatisfiable",
                "user",
                f"can never start: it asks for {needs}, but the cluster has only {total}",
                ["Waiting does not help."],
                lines=lines,
                fixes=[
                    Fix("user", "Cancel the job, and submit it with fewer licences.", f"scancel {target(case.job)}")
                ],
                root=f"licence {found.name}",
            )
            continue
        if (found.free or 0) >= count:
            yield _reserved(case, found, needs)
            continue
        jobs = _holders(case.snapshot).get(found.name, [])
        end = latest_end(case.snapshot, jobs[0]) if jobs else None
        taken = "the only one is" if total == 1 else f"{total - (found.free or 0)} of the {total} are"
        yield case.finding(
            "license",
            "wait",
            f"needs {needs}, but {taken} {f'held by {say_jobs(jobs)}' if jobs else 'in use'}",
            [
                "If you just wait, it can start when enough are given back.",
                f"The first holder ends by {case.when(end)}." if end else "",
            ],
            lines=[*lines, *(job.line for job in jobs[:4])],
            fixes=[Fix("wait", "Wait for the licences to come free.", "scontrol show licenses")],
            root=f"licence {found.name}",
        )


def _reserved(case: Case, license_: License, needs: str) -> Finding:
    """Slurm lists reserved licences as free."""
    reservation, count = _set_aside(case, license_)[0]
    until = f" until {case.when(reservation.end)}" if reservation.end else ""
    return case.finding(
        "license",
        "wait",
        f"needs {needs}, but reservation {reservation.name} keeps {count} of the {license_.total}{until}",
        ["If you just wait, it can start when the reservation ends, or when other jobs give enough back."],
        lines=[case.job.at("licenses"), license_.at("total"), reservation.line],
        fixes=[Fix("wait", "Wait for the licences to come free.", "scontrol show reservation")],
        confidence="likely",
        root=f"licence {license_.name}",
    )


def _set_aside(case: Case, license_: License) -> list[tuple[Reservation, int]]:
    """How many each running reservation keeps from the job. Its own jobs may use them, so Slurm must agree."""
    reservations = case.snapshot.all(Reservation) if case.shown == "license" else ()
    others = (other for other in reservations if other.active and other.name != case.job.reservation)
    return [(other, count) for other in others if (count := _listed(other.licenses).get(license_.name))]


def _listed(licenses: str | None) -> dict[str, int]:
    return {name: int(count or 1) for name, count in _REQUEST.findall(licenses or "")}


@derived
def _holders(snapshot: Snapshot) -> dict[str, list[SlurmJob]]:
    holders: dict[str, list[SlurmJob]] = {}
    for job in running_jobs(snapshot):
        for name in _listed(job.licenses):
            holders.setdefault(name, []).append(job)
    return holders
