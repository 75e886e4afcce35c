"""Small pieces of Grid Engine's text output."""

from tests.support import SAMPLES

JOBS = "job-ID  prior   name       user         state submit/start at     queue              slots ja-task-ID\n"
QUEUES = "queuename                      qtype resv/used/tot. load_avg arch          states\n"
RULER = "-" * 80 + "\n"


def sample(path):
    return (SAMPLES / "gridengine-8.1.9" / path).read_text()


def row(number, state, place="", slots=1, tasks="", priority="0.55500"):
    return f"{number:7} {priority} align      ada          {state:5} 03/02/2026 10:00:00 {place:30} {slots:5} {tasks}\n"


def instance(name, used, total, state=""):
    return f"{RULER}{name:30} BIP   0/{used}/{total:<10} 0.50     lx-amd64      {state}\n"


def details(number, *remarks, **fields):
    """`qstat -j`. In a field's name, `__` stands for a space."""
    entries = {"job_number": number, "submission_time": "Mon Mar  2 10:00:00 2026", "owner": "ada", "job_name": "align"}
    entries |= {name.replace("__", " "): value for name, value in fields.items()} | {"script_file": "align.sh"}
    if remarks:
        entries["scheduling info"] = ("\n" + " " * 28).join(remarks)
    return "=" * 62 + "\n" + "".join(f"{name + ':':27} {value}\n" for name, value in entries.items())


def record(number=7, **fields):
    """`qacct -j`."""
    entries = {
        "qname": "all.q",
        "hostname": "n1",
        "owner": "ada",
        "jobname": "align",
        "jobnumber": number,
        "taskid": "undefined",
        "start_time": "Mon Mar  2 10:00:00 2026",
        "slots": 1,
        "failed": 0,
        "exit_status": 0,
        "ru_wallclock": 1234,
        "cpu": "1200.000",
        "maxvmem": "1.000G",
        **fields,
    }
    return "=" * 62 + "\n" + "".join(f"{name:12} {value}\n" for name, value in entries.items())
