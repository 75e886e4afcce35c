"""A large `ps aux`, explained by us and parsed by jc."""

import random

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
