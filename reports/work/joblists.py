"""Fetches a user's recent jobs from a cluster."""

from jobexplain.collect import list_jobs
from reports.models import JobList
from reports.submit import cluster_named
from reports.work.attempts import Outcome


def make_job_list(row: JobList) -> Outcome:
    jobs = list_jobs(cluster_named(row.lane), row.user)
    return Outcome({"jobs": [job.id for job in jobs]})
