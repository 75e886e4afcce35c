"""Invented `hq` output, in the shapes that HyperQueue's source prints. None of it was captured from a server."""

import json
from collections import Counter

NOW = "2026-03-01T13:00:00+0100"  # 12:00 UTC
HOUR = 3600.0
STATES = ("running", "finished", "failed", "canceled", "aborted", "waiting")


def utc(clock):
    return f"2026-03-01T{clock}:00.123456789Z"


def variant(cpus=1, time=0.0, nodes=0, policy="Compact", **others):
    wishes = {} if nodes else {"cpus": cpus, **others}
    resources = [
        {"resource": name, "request": "All" if amount == "all" else {policy: round(amount * 10000)}}
        for name, amount in wishes.items()
    ]
    return {"n_nodes": nodes, "min_time": time, "weight": 10000, "resources": resources}


def description(*variants, priority=0, time_limit=None, env=None):
    program = {"args": ["./sim"], "env": env or {}, "cwd": "/scratch", "stdout": None, "stderr": None}
    return {"program": program, "resources": variants or [variant()], "priority": priority, "time_limit": time_limit}


def task(state="waiting", worker=None, **more):
    started = {"worker": worker, "started_at": utc("09:00")} if worker else {}
    ended = {"finished_at": utc("09:30")} if state in ("finished", "failed") else {}
    return {"state": state, **started, **ended, **more}


def job(number, *variants, tasks=None, graph=None, old=False, name="sim", cancel_reason=None, max_fails=None, **more):
    """An entry of `job info`; with `old`, as 0.19 prints it."""
    tasks = [{"id": index, **each} for index, each in enumerate(tasks or [task()])]
    counts = Counter(each["state"] for each in tasks)
    submit = {"graph": graph} if graph else {"array": description(*variants, **more)}
    info = {"id": number, "name": name, "task_count": len(tasks), "task_stats": {s: counts[s] for s in STATES}}
    return {
        "info": info if old else {**info, "is_open": False, "cancel_reason": cancel_reason},
        "max_fails": max_fails,
        "started_at": utc("08:00"),
        "finished_at": None,
        **({"task-desc": submit} if old else {"submits": [submit]}),
        "tasks": tasks,
    }


def resources(cpus, **others):
    sums = [{"name": name, "kind": "sum", "size": size * 10000} for name, size in others.items()]
    return {"resources": [{"name": "cpus", "kind": "range", "start": 0, "end": cpus - 1}, *sums]}


def worker(number, cpus=8, *, has=None, started="08:05", ended=None, allocation=None, assigned=None, **settings):
    configuration = {
        "hostname": f"n{number}",
        "group": allocation or "default",
        "time_limit": None,
        "idle_timeout": None,
        "heartbeat_interval": 8.0,
        "resources": resources(cpus, **(has or {})),
        **settings,
    }
    tasks = {"SingleNodeTasks": {"assigned_tasks": assigned, "running_tasks": 0, "is_reserved": False}}
    return {
        "id": number,
        "started": utc(started),
        "ended": ended and {"at": utc(ended)},
        "allocation": allocation and {"manager": "Slurm", "id": allocation},
        "configuration": configuration,
        **({} if assigned is None else {"runtime_info": tasks}),
    }


def queue(number=1, hours=4, state="Active", known=None, options=(), **more):
    return {
        "id": number,
        "name": None,
        "state": state,
        "manager": "Slurm",
        "backlog": 1,
        "timelimit": hours * HOUR,
        "max_worker_count": None,
        "max_workers_per_alloc": 1,
        "additional_args": ["-p", "batch"],
        "worker_args": [*options, "--time-limit", f'"{hours}h"'],
        "known_worker_resources": known and resources(known),
        **more,
    }


def allocation(number, status="queued"):
    folder = f"/home/ada/.hq-server/001/autoalloc/1/{number}"
    return {"id": str(number), "status": status, "target_worker_count": 1, "queued_at": utc("08:01"), "workdir": folder}


def explanation(job_id, task_id, waiting_dependencies, workers=()):
    facts = {"n_task_deps": waiting_dependencies, "n_waiting_deps": waiting_dependencies, "workers": workers}
    return {"task_id": {"job_id": job_id, "job_task_id": task_id}, "explanation": facts}


def answers(*jobs, workers=(), queues=(), allocations=(), version="v0.26.2"):
    """What a server in this state answers, by command."""
    return {
        "job list --all": [each["info"] for each in jobs],
        "worker list --all": list(workers),
        "alloc list": list(queues),
        "server info": {"server_uid": "abc", "version": version},
        **({"alloc info 1": list(allocations)} if queues else {}),
        **{f"job info {each['info']['id']}": [each] for each in jobs},
    }


def pretty(document):
    return json.dumps(document, indent=2, sort_keys=True) + "\n"


def transcript(*jobs, now=NOW, more=None, **state):
    """A terminal session that asks for everything."""
    asked = {**answers(*jobs, **state), **(more or {})}
    text = "".join(f"$ hq --output-mode json {command}\n{pretty(answer)}" for command, answer in asked.items())
    return text + (f"$ date +%FT%T%z\n{now}\n" if now else "")


def table(*rows, header=True):
    """As `hq` draws one. A cell may hold line breaks; without a header, it is a record."""
    split = [[str(cell).split("\n") for cell in row] for row in rows]
    widths = [max(len(line) for row in split for line in row[column]) for column in range(len(rows[0]))]
    ruler = "+" + "+".join("-" * (width + 2) for width in widths) + "+"
    drawn = [ruler]
    for index, row in enumerate(split):
        for depth in range(max(map(len, row))):
            cells = ("".join(cell[depth : depth + 1]).ljust(width) for cell, width in zip(row, widths, strict=True))
            drawn.append("| " + " | ".join(cells) + " |")
        drawn += [ruler] if header and index == 0 and len(rows) > 1 else []
    return "\n".join([*drawn, ruler, ""])


def record(**cells):
    return table(*((name.replace("_", " "), value) for name, value in cells.items()), header=False)


def job_list(*rows):
    return table(("ID", "Name", "State", "Tasks"), *rows)


def worker_list(*rows):
    return table(("ID", "State", "Hostname", "Resources", "Manager", "Manager Job ID"), *rows)


def queue_list(*rows):
    return table(("ID", "State", "Backlog size", "Workers per alloc", "Timelimit", "Manager", "Name", "Args"), *rows)
