"""Nodes whose processes could not be listed."""

from collections.abc import Iterator

from jobexplain.model.findings import Finding
from jobexplain.model.hosts import short_name
from jobexplain.model.jobs import Job
from jobexplain.model.processes import Search
from jobexplain.model.rule import rule
from jobexplain.model.snapshot import Snapshot
from jobexplain.processes.grouping import workloads
from jobexplain.processes.probe import failed_probes
from jobexplain.processes.rules.advice import probe_steps
from jobexplain.processes.rules.judging import finding, say_workload
from jobexplain.processes.workload import Site, Workload
from jobexplain.text.nodesets import fold


@rule("processes.unread-nodes", "Nodes that could not be read")
def unread_nodes(snapshot: Snapshot) -> Iterator[Finding]:
    """The processes on some of a job's nodes could not be listed, so nothing is known of how it does there.

    The node refused the service account, as `pam_slurm_adopt` does, or did not answer in time; or it hides other
    users' processes with `hidepid`. Such a job is never called healthy.

    Its owner can run the probe inside the job, or `jobexplain collect --job ID`, and upload the output.
    """
    errors = {short_name(search.host): search.blind for search in snapshot.all(Search) if search.blind}
    errors |= {short_name(host): error for host, error in failed_probes(snapshot.captures).items()}
    seen = workloads(snapshot)
    with_processes = {id(workload.job) for workload in seen}
    jobs = (job for job in snapshot.subjects(Job) if id(job) not in with_processes) if errors else ()
    for workload in (*seen, *(Workload(snapshot, job.scheduler, job.id, job) for job in jobs)):
        if not (reasons := _reasons(workload, errors)):
            continue
        host, reason = next(iter(reasons.items()))
        searches = [site.search.line for site in workload.sites if site.search and site.search.blind]
        yield finding(
            workload,
            "unknown",
            "certain",
            f"The processes of {say_workload(workload)} on {fold(reasons)} could not be read, "
            "so it is not known whether it works well.",
            severity="note",
            detail=f"On {host}: {reason.rstrip('.')}. Many sites let only a job's owner see its processes. "
            "The owner can collect what is missing and add it here.",
            sites=[Site(host, workload.limits) for host in reasons],
            lines=[*searches, workload.job.at("hosts") if workload.job else None],
            next=probe_steps(workload),
        )


def _reasons(workload: Workload, errors: dict[str | None, str]) -> dict[str, str]:
    """By host. A pasted ps or top of only one node is taken as a sample, but the probe is meant to cover all."""
    reasons = {}
    for site in workload.sites:
        if site.host and site.search and site.search.blind:
            reasons[site.host] = errors.get(short_name(site.host), site.search.blind)
    if workload.job and workload.job.phase in ("waiting", "ended"):
        return reasons
    probed = workload.running and any(site.search for site in workload.sites)
    for host in workload.unlisted_hosts:
        if probed or short_name(host) in errors:
            reasons[host] = errors.get(short_name(host), "the probe's output does not cover this node")
    return reasons
