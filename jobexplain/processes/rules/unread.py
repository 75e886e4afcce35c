"""Nodes whose processes could not be listed."""

from collections.abc import Iterator

from jobexplain.model.findings import Finding
from jobexplain.model.hosts import short_name
from jobexplain.model.jobs import Job
from jobexplain.model.rule import rule
from jobexplain.model.snapshot import Snapshot
from jobexplain.processes.grouping import workloads
from jobexplain.processes.probe import failed_probes
from jobexplain.processes.rules.advice import probe_steps, probe_steps_for
from jobexplain.processes.rules.judging import finding, say_workload
from jobexplain.text.nodesets import fold

_OWNER_CAN = "Many sites let only a job's owner onto its nodes. The owner can collect what is missing and add it here."


@rule("processes.unread-nodes", "Nodes that could not be read")
def unread_nodes(snapshot: Snapshot) -> Iterator[Finding]:
    """The processes on some of a job's nodes could not be listed, so nothing is known of how it does there.

    The node refused the service account, as `pam_slurm_adopt` does, or did not answer in time; or it hides other
    users' processes with `hidepid`. Such a job is never called healthy.

    Its owner can run the probe inside the job, or `jobexplain collect --job ID`, and upload the output.
    """
    listed = {}
    for workload in workloads(snapshot):
        listed[workload.scheduler, workload.job_id] = {short_name(site.host) for site in workload.sites if site.search}
        blind = {site: site.search for site in workload.sites if site.search and site.search.blind}
        probed = bool(listed[workload.scheduler, workload.job_id]) and not snapshot.live and workload.running
        reasons = {site.host or "a node": search.blind for site, search in blind.items()}
        reasons |= dict.fromkeys(workload.unlisted_hosts if probed else (), "the probe's output does not cover it")
        if reasons:
            yield finding(
                workload,
                "unknown",
                "certain",
                _title(say_workload(workload), list(reasons)),
                severity="note",
                detail=f"On {next(iter(reasons))}, {next(iter(reasons.values()))}. {_OWNER_CAN}",
                sites=blind,
                lines=[search.line for search in blind.values()],
                next=probe_steps_for(workload),
            )
    errors = {short_name(host): error for host, error in failed_probes(snapshot.captures).items()}
    for job in snapshot.subjects(Job) if errors else ():
        read = listed.get((job.scheduler, job.id), set())
        hosts = [host for host in job.hosts or () if short_name(host) in errors and short_name(host) not in read]
        if hosts and job.phase not in ("waiting", "ended"):
            yield Finding(
                cause="unknown",
                scheduler=job.scheduler,
                job=job.id,
                severity="note",
                confidence="certain",
                action="user",
                title=_title(f"job {job.id}", hosts),
                detail=f"{hosts[0]}: {errors[short_name(hosts[0])].rstrip('.')}. {_OWNER_CAN}",
                evidence=snapshot.cite(job.at("hosts")),
                next=probe_steps(job.scheduler, job.id, len(job.hosts or ())),
                hosts=tuple(hosts),
            )


def _title(name: str, hosts: list[str]) -> str:
    return f"The processes of {name} on {fold(hosts)} could not be read, so it is not known whether it works well."
