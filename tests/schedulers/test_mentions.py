import pytest

from tests.support import report_of

PENDING = "JobState=PENDING Reason=Priority Dependency=(null)\n"
FULL = 'scheduling info: queue instance "all.q@n1" dropped because it is full\n'


@pytest.mark.parametrize(
    ("text", "job"),
    [
        (f"Here is what `scontrol show job -dd 812` says:\n\n{PENDING}", "812"),
        (f"[worker] asked Slurm: JobId=812 JobName=sim\n   {PENDING}", "812"),
        (f'I ran "qstat -j 812" and it said this.\n\n{FULL}', "812"),
        ("Job 812 was killed, and I do not see why.\n\nfailed: 100 : assumedly after job\nexit_status: 137\n", "812"),
        ("State: TIMEOUT (exit code 0)\nThat was job ID: 812\n", "812"),
        ("slurmstepd: error: execve(): /var/spool/job00812/slurm_script: No such file or directory", "812"),
        (f"Job 812 runs, but job 813 does not.\n\n{PENDING}", None),
        (f"I have sent this job 3 times now.\n\n{PENDING}", None),
    ],
)
def test_a_fragment_belongs_to_the_one_job_that_the_text_names(text, job):
    report = report_of(text)
    assert (report.verdict.job, [entry.id for entry in report.jobs]) == (job, [job])
