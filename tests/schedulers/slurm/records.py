"""Small `scontrol show` records for tests, each with usual values that a test overrides by Slurm's own keys."""

from tests.support import report_of

NOW = "2026-03-01T08:00:00"


def _record(fields):
    return "\n   ".join(f"{key}={value}" for key, value in fields.items() if value is not None) + "\n\n"


def job(number, reason="Resources", cpus=4, memory=1000, nodes=1, tasks=None, **fields):
    tasks = tasks or nodes
    usual = {
        "JobId": number,
        "JobName": "solve",
        "UserId": "ada(501)",
        "GroupId": "staff(50)",
        "Priority": 100,
        "Account": "optics",
        "QOS": "normal",
        "JobState": "PENDING",
        "Reason": reason,
        "Dependency": "(null)",
        "TimeLimit": "02:00:00",
        "Partition": "main",
        "ReqNodeList": "(null)",
        "NumNodes": nodes,
        "NumCPUs": cpus * tasks,
        "NumTasks": tasks,
        "CPUs/Task": cpus,
        "TRES": f"cpu={cpus * tasks},mem={memory * nodes}M,node={nodes}",
        "MinMemoryNode": f"{memory}M",
        "Features": "(null)",
    }
    return _record(usual | fields)


def running(number, host, until="10:00", **fields):
    state = {"JobState": "RUNNING", "NodeList": host, "EndTime": f"2026-03-01T{until}:00"}
    return job(number, "None", **state | fields)


def node(name, used=0, memory_used=0, **fields):
    usual = {
        "NodeName": name,
        "CPUAlloc": used,
        "CPUTot": 8,
        "AvailableFeatures": "(null)",
        "Gres": "(null)",
        "RealMemory": 8000,
        "AllocMem": memory_used,
        "State": "MIXED" if used else "IDLE",
    }
    return _record(usual | fields)


def partition(nodes, name="main", **fields):
    usual = {"PartitionName": name, "AllowGroups": "ALL", "MaxTime": "1-00:00:00", "Nodes": nodes, "State": "UP"}
    return _record(usual | fields)


def reservation(name, nodes, start, end="20:00", **fields):
    times = {"StartTime": f"2026-03-01T{start}:00", "EndTime": f"2026-03-01T{end}:00", "Duration": "01:00:00"}
    state = "ACTIVE" if start <= "08:00" else "INACTIVE"
    return _record({"ReservationName": name, **times, "Nodes": nodes, "Flags": "MAINT", "State": state} | fields)


def config(**settings):
    lines = [f"{name} = {value}\n" for name, value in ({"SelectType": "select/cons_tres"} | settings).items()]
    return f"Configuration data as of {NOW}\n{''.join(lines)}\n"


def association(account, user="", parent="root", **limits):
    head = f"ClusterName=site Account={account} UserName={user} Partition= Priority=0 ID=4\n"
    return head + "    " + _record({"ParentAccount": "" if user else f"{parent}(1)", **limits})


def qos(name, **limits):
    return f"QOS={name}(1)\n    " + _record({"UsageRaw": 0, **limits})


def explained(*records, job="1"):
    return report_of("".join(records), job=job)


def causes(report, job="1"):
    return [finding.cause for finding in report.findings if finding.job == job and finding.severity == "blocker"]


def commands(report):
    return [fix.command for fix in report.findings[0].fixes if fix.command]
