"""A look-up and a nightly summary of a generated cluster, beside those of one a tenth of its size.

Time and memory count from after the imports, since what Python needs to start would flatter the ratio.
"""

import os
import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.cluster import NODE_CPUS, PARTITIONS, MadeJob, large_cluster
from benchmarks.measuring import Figures, Measured, compare_costs, expect, in_new_process, medians, peak_mib, timed
from benchmarks.stand_ins import write_stand_ins
from jobexplain.collect import collect
from jobexplain.document.question import ask
from jobexplain.explain import read, report_on
from jobexplain.model.jobs import Job
from jobexplain.remote.clusters import load_clusters
from jobexplain.schedulers.fit import WHOLE
from jobexplain.startup import start_django
from tests.lab.service import environment_with

JOBS = 100_000
# It may run in any partition, so every node is tested.
ASKED = MadeJob(10**6, "alice", reason="Resources", partition=",".join(PARTITIONS), cpus=NODE_CPUS, priority=10**7)
MOST_TIMES = 12


def measure_fit(folder: Path) -> Measured:
    def contestant(jobs: int) -> Callable[[], Figures]:
        clusters = write_stand_ins(folder / str(jobs), large_cluster(jobs, all_queued=True), ASKED)
        return partial(in_new_process, look_up, clusters, jobs)

    large, small = medians(3, contestant(JOBS), contestant(JOBS // 10), warm_ups=0)
    measured = compare_costs(large, small, MOST_TIMES)
    return Measured(
        f"{measured.product}; {large['once read']:.2f} s of it once the snapshot is read",
        f"a tenth: {measured.baseline}",
        measured.comparison,
        met=measured.met and large["once read"] < 2,
    )


def measure_summary(folder: Path) -> Measured:
    def contestant(jobs: int) -> Callable[[], Figures]:
        clusters = write_stand_ins(folder / str(jobs), large_cluster(jobs), ASKED)
        return partial(in_new_process, summarise, clusters, jobs)

    large, small = medians(3, contestant(JOBS), contestant(JOBS // 10), warm_ups=0)
    measured = compare_costs(large, small, MOST_TIMES)
    return replace(measured, baseline=f"a tenth: {measured.baseline}")


def look_up(clusters: Path, jobs: int) -> Figures:
    job = str(ASKED.id)
    (cluster,) = load_clusters(str(clusters)).values()
    import_module("jobexplain.remote.paramiko_ssh")
    before = peak_mib()
    (snapshot, readings), reading = timed(lambda: read(collect(cluster, job).captures))
    report, explaining = timed(lambda: report_on(snapshot, readings, ask(snapshot, job, "slurm"), cluster.name))
    figures = {"seconds": reading + explaining, "once read": explaining, "mib": peak_mib() - before}
    expect("the verdict", (report.verdict.job, report.verdict.cause), (job, "resources_busy"))
    expect("jobs read", len(snapshot.all(Job)), jobs + 1)
    tested = sum(table.places_left_out for table in report.fit)
    tested += sum(row.count for table in report.fit for row in table.rows if row.places != WHOLE)
    expect("nodes in the fit table", tested, jobs // 10)
    return figures


def summarise(clusters: Path, jobs: int) -> Figures:
    """From the first query to the text of the staff's mail, in a new database. No mail is sent."""
    with TemporaryDirectory(dir=clusters.parent) as data:
        environment = environment_with(data_dir=data, clusters=clusters, summary_probed_jobs=0)
        os.environ.clear()
        os.environ.update(environment)
        start_django()
        from reports.summaries.letters import staff_mail  # these need Django to be set up
        from reports.summaries.schedule import advance, begin_now

        import_module("jobexplain.remote.paramiko_ssh")
        before, summary = peak_mib(), begin_now()
        _, surveying = timed(advance)
        summary.refresh_from_db()
        _, writing = timed(lambda: staff_mail(summary))
        figures = {"seconds": surveying + writing, "mib": peak_mib() - before}
        survey = summary.surveys.get()
    expect("the survey's error", survey.error, "")
    expect("jobs in the summary", survey.figures["jobs"], jobs + 1)
    failed = len(re.findall(r"\|(?:FAILED|TIMEOUT|OUT_OF_MEMORY)\|", (clusters.parent / "records").read_text()))
    expect("failed jobs in the summary", survey.figures["troubled"].get("failed"), failed)
    return figures
