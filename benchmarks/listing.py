"""A large `ps aux`, explained by us and parsed by jc."""

import json
import random
import resource
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

from benchmarks.measuring import Figures, Measured, compare_costs, expect, in_new_process, medians, timed

LINES = 100_000
HEADER = "USER         PID %CPU %MEM    VSZ   RSS TTY      STAT START   TIME COMMAND"
DAEMONS = ("/usr/lib/systemd/systemd-journald", "/usr/sbin/sshd -D", "/usr/sbin/crond -n", "/usr/sbin/munged")


def ps_aux(count: int) -> str:
    """A tenth kernel threads and daemons; the rest are Slurm jobs of a step daemon, a script and 30 ranks."""
    chance = random.Random(1)
    rows = [HEADER]

    def add(user: str, cpu: float, size: int, state: str, seconds: int, command: str) -> None:
        figures = f"{cpu:4.1f} {size / 2e6:4.1f} {size * 3:6} {size:5}"
        rows.append(
            f"{user:<8} {len(rows):7} {figures} ?        {state:<4} Nov11 {seconds // 60:3}:{seconds % 60:02} {command}"
        )

    while len(rows) <= count // 10:
        if len(rows) % 10:
            add("root", 0, 0, "I", chance.randrange(60), f"[kworker/{len(rows)}:1-events]")
        else:
            add("root", 0, chance.randrange(9000), "Ss", chance.randrange(600), chance.choice(DAEMONS))
    while len(rows) <= count:
        job, user = 800_000 + len(rows), f"user{chance.randrange(200)}"
        add("root", 0, 5936, "Sl", 3, f"slurmstepd: [{job}.batch]")
        add(user, 0, 3260, "S", 0, f"/bin/bash /var/spool/slurmd/job{job}/slurm_script")
        for rank in range(30):
            command = f"/home/{user}/bin/solver --input case{job}.dat --rank {rank}"
            add(
                user,
                chance.uniform(90, 99.9),
                chance.randrange(10**5, 10**6),
                "R",
                chance.randrange(5500, 6000),
                command,
            )
    return "\n".join(rows[: count + 1]) + "\n"


def measure(folder: Path) -> Measured:
    listing = folder / "ps.txt"
    listing.write_text(ps_aux(LINES))
    ours, theirs = folder / "ours.json", folder / "theirs.json"
    product, baseline = medians(
        5,
        lambda: in_new_process(_cost, ["jobexplain", "explain", "--json", "-"], listing, ours),
        lambda: in_new_process(_cost, ["jc", "--ps"], listing, theirs),
    )
    listed = sorted(process["pid"] for host in json.loads(ours.read_bytes())["hosts"] for process in host["processes"])
    parsed = sorted(process["pid"] for process in json.loads(theirs.read_bytes()))
    expect("processes in the report", len(listed), LINES)
    expect("the same PIDs as jc's", listed == parsed, True)
    measured = compare_costs(product, baseline, most_times=1)
    return replace(measured, baseline=f"`jc --ps`: {measured.baseline}")


def _cost(module: list[str], source: Path, target: Path) -> Figures:
    """Of the whole command, with Python's start."""
    with source.open() as stdin, target.open("w") as stdout:
        done, seconds = timed(lambda: subprocess.run([sys.executable, "-m", *module], stdin=stdin, stdout=stdout))
    expect(f"exit status of {module[0]}", done.returncode, 0)
    return {"seconds": seconds, "mib": resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024}
