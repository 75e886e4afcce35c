"""Writes the output of the probe, top and scontrol for situations that are described in a line."""

from tests.support import report_of


def process(pid, *threads, command="./solver", ppid=11, state="S", age=600, now=None, allowed="0-63", queued=0, **more):
    """Each thread is its use of a CPU in percent, or that and its name. `now` is every thread's present use."""
    threads = [thread if isinstance(thread, tuple) else (thread, "solver") for thread in threads or [0]]
    present = [percent if now is None else now for percent, _ in threads]
    pairs = "".join(f" {key}={value}" for key, value in {"rss_kib": 1000, "user": "ann", **more}.items())
    lines = [
        f"process pid={pid} ppid={ppid} job=7 state={state} age={age} cpu={sum(p for p, _ in threads) * age / 100} "
        f"now={sum(present)} threads={len(threads)}{pairs} command={command}"
    ]
    lines += [
        f"thread pid={pid} tid={pid + index} state={state} cpu={percent * age / 100} now={present[index]} "
        f"queued={queued * age / 100} queued_now={queued} on=0 allowed={allowed} name={name}"
        for index, (percent, name) in enumerate(threads)
    ]
    return lines


def ranks(*percents, first=100, **options):
    step = process(first - 1, command="slurmstepd: [7.0]", ppid=1, user="root")
    return step + [
        line
        for index, percent in enumerate(percents)
        for line in process(first + 10 * index, percent, ppid=first - 1, **options)
    ]


def gpu(index, busy, used=0, pids=""):
    return [f"gpu index={index} used_mib={used} total_mib=40960 busy={busy} pids={pids} name=A100"]


def probe(*parts, host="n1", cpus=4, batch=True, node="", script=None):
    """One node's output for Slurm job 7, which holds `cpus` of its 64."""
    lines = [line for part in parts for line in part]
    if batch:
        launchers = process(10, command="slurmstepd: [7.batch]", ppid=1, user="root")
        lines = launchers + process(11, command="/bin/sh /spool/job00007/slurm_script", ppid=10, **script or {}) + lines
    count = sum(line.startswith("process") for line in lines)
    lines = [f"node scope=slurm jobs=7 cpus=64 load=4 held_cpus={cpus} {node}", *lines, f"end processes={count}"]
    return "".join(f"probe/1 {host} {line}\n" for line in lines)


def job(nodes="n1", count=1, tres="cpu=4,mem=1000M", state="RUNNING"):
    cpus = tres.split(",")[0].removeprefix("cpu=")
    return (
        f"JobId=7 JobName=run\n   UserId=ann(1001) GroupId=ann(1001)\n   JobState={state} Reason=None\n"
        f"   RunTime=00:10:00 TimeLimit=01:00:00\n   NodeList={nodes}\n   NumNodes={count} NumCPUs={cpus}\n"
        f"   TRES={tres},node={count}\n"
    )


def top(*rows, summary=""):
    """Each row is (state, percent, time, command), and perhaps a user."""
    lines = [
        f"{100 + index:>7} {(*user, 'ann')[0]:<9} 20   0 {9000 + index:>7} {800 + index:>6}    700 "
        f"{state} {percent:5.1f}  0.1 {time:>9} {command}"
        for index, (state, percent, time, command, *user) in enumerate(rows)
    ]
    return (
        summary + "    PID USER      PR  NI    VIRT    RES    SHR S  %CPU %MEM     TIME+ COMMAND\n" + "\n".join(lines)
    )


def ps(*rows):
    """Each row is (pid, ppid, state, percent, time, command)."""
    lines = [
        f"{pid} {ppid} ann {state} {percent} {time} {command}" for pid, ppid, state, percent, time, command in rows
    ]
    return "PID PPID USER STAT %CPU TIME COMMAND\n" + "\n".join(lines)


def lead(*texts):
    """The finding that is the verdict."""
    return report_of(*texts).findings[0]


def raised(*texts):
    """The severity of each finding of the process rules, by its code without the prefix."""
    return {finding.code.removeprefix("processes."): finding.severity for finding in of_processes(report_of(*texts))}


def of_processes(report):
    return [finding for finding in report.findings if finding.code.startswith("processes.")]
