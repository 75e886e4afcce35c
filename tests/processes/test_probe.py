"""probe.sh against real processes, in a PID namespace of their own."""

import shlex
import shutil
import subprocess
import sys

import pytest

from jobexplain.model.processes import Gpu, Listing, Search
from jobexplain.processes.owner_command import owner_command
from jobexplain.processes.probe import probe_script
from tests.support import need_program, need_root, report_of, snapshot_of

NOBODY = "setpriv --reuid 65534 --regid 65534"


def started(name):
    return f"until grep -qsx {shlex.quote(name)} /proc/[0-9]*/comm; do sleep 0.05; done"


@pytest.fixture
def on_a_node(tmp_path):
    """Runs a script as process 1 of host node7, with its own /proc and with `bin/` on the path."""
    need_root()
    (tmp_path / "bin").mkdir()
    (tmp_path / "probe.sh").write_text(probe_script())
    tmp_path.chmod(0o755)

    def run(script):
        # Mounted on /mnt, the folder is in reach of an unprivileged user.
        setup = f"hostname node7.example; mount --bind {tmp_path} /mnt; cd /mnt; PATH=/mnt/bin:$PATH\n"
        command = ["unshare", "--pid", "--fork", "--uts", "--mount-proc", "--kill-child", "sh", "-ec", setup + script]
        done = subprocess.run(command, capture_output=True, timeout=60, env={"PATH": "/usr/bin:/usr/sbin:/bin"})
        assert done.returncode == 0, done.stderr
        return done.stdout.decode(errors="replace")

    return run


def commands(output):
    (listing,) = snapshot_of(output).all(Listing)
    return sorted(process.command for process in listing.processes)


@pytest.mark.parametrize(("shell", "awk"), [("dash", "mawk"), ("bash", "gawk")])
def test_lists_the_callers_processes_whatever_their_names(on_a_node, tmp_path, shell, awk):
    (tmp_path / "bin/awk").symlink_to(need_program(awk, awk))
    shutil.copy("/bin/sleep", tmp_path / "bin/a) R 1\nb")
    output = on_a_node(f"""
        sleep 500 &
        {NOBODY} --clear-groups env TOKEN=in-the-environment bin/a*b 600 &
        {NOBODY} --clear-groups sh -c 'sleep 700; :' "$(printf 'caf\\351')" --password=hunter2 'x
probe/1 node7 process pid=9' &
        {started("b")}
        {NOBODY} --clear-groups {shell} -s <probe.sh""")
    (host,) = report_of(output).hosts
    assert host.name == "node7"
    assert commands(output) == [
        "bin/a) R 1 b 600",
        "sh -c sleep 700; : caf\ufffd --password=[masked] x probe/1 node7 process pid=9",
        "sleep 700",
    ]
    assert {(process.user, process.state) for process in host.processes} == {("nobody", "S")}
    assert "in-the-environment" not in output


def test_gives_each_thread_its_own_time_and_present_use(on_a_node, tmp_path):
    (tmp_path / "spin.py").write_text(
        "import threading, time\n"
        "def spin():\n"
        "    open('ready', 'w').close()\n"
        "    while True: pass\n"
        "threading.Thread(target=spin).start()\n"
        "time.sleep(60)\n"
    )
    output = on_a_node(f"taskset -c 0 {sys.executable} spin.py & until [ -e ready ]; do sleep 0.05; done; sh probe.sh")
    (process,) = (p for p in snapshot_of(output).all(Listing)[0].processes if p.command.endswith(" spin.py"))
    main, spinning = process.threads
    assert (main.tid, main.state, main.cpu_percent_now) == (process.pid, "S", 0)
    assert (spinning.state, spinning.allowed_cpus, spinning.processor) == ("R", "0", 0)
    assert spinning.cpu_percent_now > 0
    assert process.cpu_seconds == pytest.approx(main.cpu_seconds + spinning.cpu_seconds, abs=0.1)
    assert process.memory > 2**20


@pytest.mark.parametrize(
    "call",
    [
        "sh probe.sh gridengine 12 /mnt/spool",
        "sh probe.sh gridengine 12.1 /mnt/spool/node7",
        "JOB_ID=12 SGE_TASK_ID=undefined SGE_JOB_SPOOL_DIR=/mnt/spool/node7/active_jobs/12.1/1.node7 sh probe.sh",
    ],
)
def test_a_grid_engine_job_is_known_by_its_extra_group(on_a_node, tmp_path, call):
    for folder, group in {
        "node7/active_jobs/12.1/1.node7": 20001,
        "node7/active_jobs/120.1": 20002,
        "node8/active_jobs/12.1": 20002,
    }.items():
        (tmp_path / "spool" / folder).mkdir(parents=True)
        (tmp_path / "spool" / folder / "addgrpid").write_text(f"{group}\n")
    shutil.copy("/bin/dash", tmp_path / "bin/sge_shepherd")
    (tmp_path / "job").write_text(f"{NOBODY} --groups 20001 sleep 100; :")
    output = on_a_node(f"""
        sge_shepherd job &
        ({NOBODY} --groups 20001 setsid sleep 200 &)
        {NOBODY} --groups 20002 sleep 300 &
        {call}""")
    assert commands(output) == ["sge_shepherd job", "sleep 100", "sleep 200"]
    assert {job.id.partition(".")[0] for job in report_of(output).jobs} == {"12"}


def test_a_spool_folder_that_cannot_be_read_is_not_an_idle_job(on_a_node):
    verdict = report_of(on_a_node("sh probe.sh gridengine 12 /mnt/nowhere")).verdict
    assert (verdict.cause, verdict.job) == ("unknown", "12")


def test_lists_one_owners_hq_workers_with_their_tasks(on_a_node, tmp_path):
    shutil.copy("/bin/dash", tmp_path / "bin/hq")
    for script, seconds in (("worker", "$2"), ("server", 300)):
        (tmp_path / script).write_text(f"sleep {seconds}; :")
    output = on_a_node(f"""
        {NOBODY} --clear-groups hq worker start 100 &
        {NOBODY} --clear-groups hq server start &
        hq worker start 200 &
        sh probe.sh hyperqueue nobody""")
    assert commands(output) == ["hq worker start 100", "sleep 100"]


def test_says_so_when_hidepid_hides_the_job(on_a_node):
    output = on_a_node(f"mount -o remount,hidepid=2 /proc; {NOBODY} --clear-groups sh probe.sh slurm 5")
    report = report_of(output)
    assert (report.verdict.cause, report.findings[0].code) == ("unknown", "processes.unread-nodes")
    assert "hidepid" in report.findings[0].detail


def test_reports_gpus_with_only_the_jobs_own_processes(on_a_node, tmp_path):
    """The stand-in answers in the CSV of nvidia-smi's manual, and knows of a process of another job."""
    stand_in = tmp_path / "bin/nvidia-smi"
    stand_in.write_text(
        '#!/bin/sh\ncase $1 in\n--query-gpu=*) printf "%s\\n" "GPU-a, 0, 97, 30000, 40960, NVIDIA A100" '
        '"GPU-b, 1, [N/A], 4, 40960, NVIDIA A100" ;;\n'
        '*) printf "%s\\n" "GPU-a, $(cat ranked)" "GPU-b, 99999" ;;\nesac\n'
    )
    stand_in.chmod(0o755)
    (tmp_path / "bin/scontrol").write_text('#!/bin/sh\necho "PID JOBID STEPID"; echo "$(cat ranked) 5 batch"\n')
    (tmp_path / "bin/scontrol").chmod(0o755)
    snapshot = snapshot_of(output := on_a_node("sleep 100 & echo $! >ranked; sh probe.sh slurm 5"))
    (process,) = snapshot.all(Listing)[0].processes
    assert [(gpu.index, gpu.busy_percent, gpu.memory_used, gpu.pids, gpu.job) for gpu in snapshot.all(Gpu)] == [
        (0, 97, 30000 * 2**20, (process.pid,), "5"),
        (1, None, 4 * 2**20, (), None),
    ]
    assert snapshot.all(Search)[0].jobs == ("5",)
    assert "99999" not in output


@pytest.mark.parametrize("arguments", [["slurm"], ["slurm", "5;id"], ["gridengine", "5"], ["pbs", "5"]])
def test_wrong_arguments_list_nothing(arguments):
    done = subprocess.run(["sh", "-s", "--", *arguments], input=probe_script(), capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (2, "")
    assert done.stderr.startswith("usage:")


def test_the_owners_command_quotes_the_job():
    assert owner_command("slurm", "7_[1];x").startswith(
        "srun --jobid=$(squeue -h -t R -j '7_[1];x' -o %A | head -n 1) "
    )
    assert " gridengine '7;x' " in owner_command("gridengine", "7;x", ["n1"])
    assert "reboot" not in owner_command("gridengine", "7", ["n1;reboot"])
    assert owner_command("pbs", "7", ["n1"]) == "sh probe.sh"
