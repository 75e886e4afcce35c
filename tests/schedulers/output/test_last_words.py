import pytest

from jobexplain.model.errors import NothingRecognised
from tests.support import report_of

SCRIPT = "/var/spool/slurmd/job00027/slurm_script: line 9:"
TRACEBACK = 'Traceback (most recent call last):\n  File "a.py", line 3, in <module>\n'


def job(state, status):
    return f"JobID|State|ExitCode\n27|{state}|{status}\n"


@pytest.mark.parametrize(
    ("output", "status", "words"),
    [
        (f"{SCRIPT} solvr: command not found", "127:0", "the command `solvr` was not found"),
        ('Lmod has detected the following error: The following module(s) are unknown: "gcc/99"', "1:0", "`gcc/99`"),
        (
            "./a: error while loading shared libraries: libmpi.so.40: cannot open shared object file",
            "127:0",
            "`libmpi.so.40`",
        ),
        (f"{TRACEBACK}ModuleNotFoundError: No module named 'torch'", "1:0", "the package `torch`"),
        (f"{TRACEBACK}KeyError: 'mesh'", "1:0", "`KeyError: 'mesh'`"),
        (f"{TRACEBACK}OSError: [Errno 122] Disk quota exceeded", "1:0", "disk quota"),
        ("cp: error writing 'x': No space left on device", "1:0", "is full"),
        (f"{SCRIPT} ./run: Permission denied", "126:0", "permission to use `./run`"),
        (f"{SCRIPT} cd: /gone: No such file or directory", "1:0", "`/gone` does not exist"),
        ("torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 2.00 GiB", "1:0", "GPU ran out of memory"),
        ('Exception in thread "main" java.lang.OutOfMemoryError: Java heap space', "1:0", "Java ran out of memory"),
        ("There are not enough slots available in the system to satisfy the 8", "1:0", "start 8 ranks"),
        ("MPI_ABORT was invoked on rank 3 in communicator MPI_COMM_WORLD", "1:0", "MPI ranks aborted"),
        (f"{SCRIPT} 4242 Segmentation fault      (core dumped) ./a", "139:0", "segmentation fault"),
        (f"{SCRIPT} $'\\r': command not found", "127:0", "Windows line endings"),
    ],
)
def test_the_line_that_matters_is_named_and_cited(output, status, words):
    finding = report_of(job("FAILED", status), f"step 1 done\n{output}\n").findings[0]
    assert words in finding.title
    assert (finding.job, finding.evidence[0].text) == ("27", output.split("\n")[-1])


def test_a_killed_command_points_to_memory_unless_the_scheduler_knows_better():
    killed = "/var/spool/torque/mom_priv/jobs/27.SC: line 9:  4242 Killed    ./solver\n"
    assert (report_of(killed).verdict.job, report_of(killed).verdict.cause) == ("27", "out_of_memory")
    assert report_of(job("TIMEOUT", "0:0"), killed).verdict.cause == "timeout"


def test_the_traceback_of_a_tool_whose_job_was_refused_is_not_the_cause():
    refusal = "sbatch: error: Batch job submission failed: Invalid feature specification\n"
    assert report_of(f"{refusal}{TRACEBACK}RuntimeError: sbatch failed").verdict.cause == "request_unsatisfiable"


def test_a_missing_module_is_the_root_of_the_missing_command_after_it():
    output = f"ERROR: Unable to locate a modulefile for 'gromacs'\n{SCRIPT} gmx: command not found\n"
    assert "module `gromacs`" in report_of(job("FAILED", "127:0"), output).verdict.headline


def test_the_error_behind_an_mpi_abort_is_preferred_to_it():
    output = f"{TRACEBACK}ValueError: bad mesh\nMPI_ABORT was invoked on rank 0\n"
    assert "bad mesh" in report_of(job("FAILED", "1:0"), output).verdict.headline


def test_an_error_that_the_exit_code_does_not_match_does_not_lead():
    assert (
        report_of(job("FAILED", "3:0"), f"{SCRIPT} lolcat: command not found\n").findings[0].code == "slurm.exit-code"
    )


@pytest.mark.parametrize(
    ("state", "cause"),
    [("COMPLETED", "healthy"), ("RUNNING", "healthy"), ("TIMEOUT", "timeout"), ("CANCELLED", "cancelled")],
)
def test_output_is_only_a_note_unless_the_job_failed_by_itself(state, cause):
    report = report_of(job(state, "0:0"), f"{SCRIPT} lolcat: command not found\nMemoryError\n")
    assert report.verdict.cause == cause
    assert [finding.severity for finding in report.findings if finding.code == "output.last-words"] == ["note"]


def test_output_alone_gives_the_job_from_its_script_path():
    verdict = report_of(f"{SCRIPT} solvr: command not found").verdict
    assert (verdict.job, verdict.cause, verdict.confidence) == ("27", "exit_code", "likely")


def test_a_name_from_the_output_stays_text_in_the_suggested_command():
    finding = report_of(f"{SCRIPT} $(reboot);x: command not found").findings[0]
    assert finding.fixes[0].command == "command -v '$(reboot);x'"


@pytest.mark.parametrize(
    "text", ["$ qstat\n-bash: qstat: command not found", "I get a segmentation fault. Is it an Error of mine?"]
)
def test_a_slip_at_the_prompt_and_prose_are_not_a_jobs_output(text):
    with pytest.raises(NothingRecognised):
        report_of(text)
