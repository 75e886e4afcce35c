import contextlib
import json
from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from jobexplain.model.errors import NothingRecognised
from jobexplain.schedulers.hyperqueue.facts import (
    ALL,
    Allocation,
    HqJob,
    Inventory,
    Queue,
    Server,
    Task,
    Variant,
    Worker,
)
from jobexplain.schedulers.hyperqueue.resources import parse_capacity
from tests.schedulers.hyperqueue.outputs import (
    HOUR,
    allocation,
    answers,
    explanation,
    job,
    job_list,
    pretty,
    queue,
    queue_list,
    record,
    table,
    task,
    transcript,
    variant,
    worker,
    worker_list,
)
from tests.support import codes, pasted, report_of, snapshot_of

TOO_BIG = job(7, variant(cpus=9, time=HOUR))
DOCUMENTS = list(answers(TOO_BIG, workers=[worker(1)], queues=[queue(known=8)]).values())
HEADLINE = "Job 7 asks for 9 CPUs for 1 h, which no worker can give: allocation queue 1 has only 8 CPUs."


def wrapped(text, width=80):
    return "\n".join(line[at : at + width] for line in text.split("\n") for at in range(0, len(line) or 1, width))


@pytest.mark.parametrize(
    "texts",
    [
        ["".join(map(pretty, DOCUMENTS))],
        ["\nand then I ran the next one:\n".join(map(json.dumps, DOCUMENTS))],
        [wrapped("\n".join(json.dumps(document, separators=(",", ":")) for document in DOCUMENTS))],
        [pretty(document) for document in DOCUMENTS],
        ["".join(f"> {line}\r\n" for document in DOCUMENTS for line in pretty(document).splitlines())],
    ],
    ids=["pretty", "one line each", "wrapped", "separate files", "quoted"],
)
def test_json_is_known_by_its_shape_however_it_arrives(texts):
    report = report_of(*texts)
    assert (report.verdict.headline, report.verdict.confidence) == (HEADLINE, "certain")


def test_evidence_points_at_the_lines_of_the_values():
    text = transcript(TOO_BIG, workers=[worker(1)])
    report = report_of(text)
    cited = [text.split("\n")[each.line - 1].strip() for each in report.findings[0].evidence]
    assert cited == ['"waiting": 1', '"Compact": 90000', '"min_time": 3600.0,', '"name": "cpus",']
    assert report.captures[0].lines_skipped == 0


def test_the_shapes_of_0_19_give_the_same_facts():
    old = snapshot_of(pretty([job(7, variant(cpus=9, time=HOUR), old=True)]), pretty(worker(1)))
    assert old.get(HqJob, "7").requests[0].variants == (Variant(amounts=(("cpus", 9),), time=HOUR),)
    assert old.get(Worker, 1).resources == {"cpus": 8}
    assert not old.all(Inventory)


def test_a_list_that_was_cut_short_gives_its_whole_entries_and_proves_no_absence():
    snapshot = snapshot_of(pretty([worker(1), worker(2)])[:-60])
    assert ([each.id for each in snapshot.all(Worker)], snapshot.all(Inventory)) == ([1], [])


def test_every_kind_of_worker_resource_is_counted():
    kinds = [
        {"name": "cpus", "kind": "groups", "groups": [["0", "1"], ["2"]]},
        {"name": "gpus/amd", "kind": "list", "values": ["0", "3"]},
        {"name": "mem", "kind": "sum", "size": 5120000},
    ]
    found = snapshot_of(pretty(worker(1, resources={"resources": kinds}))).get(Worker, 1)
    assert found.resources == {"cpus": 3, "gpus/amd": 2, "mem": 512}


def test_task_lists_are_read_by_job():
    snapshot = snapshot_of(pretty({"7": [{"id": 2, **task("running", workers=[1, 2])}]}))
    assert snapshot.get(Task, ("7", 2)).workers == (1, 2)


def test_other_programs_json_and_tables_are_left_alone():
    with pytest.raises(NothingRecognised):
        report_of(pretty([{"id": 1, "state": "running"}]) + table(("ID", "Name", "Status"), (1, "vm", "ACTIVE")))


def test_a_pasted_environment_is_not_stored():
    text = pretty([job(7, env={"SITE": 'north "pole" }'})]) + record(
        ID=8, State="WAITING", Tasks=1, Environment="A=north"
    )
    assert "north" not in pasted(text).captures[0].text
    assert [each.id for each in snapshot_of(text).all(HqJob)] == ["7", "8"]


WORKER = record(
    Worker_ID=3,
    State="RUNNING",
    Hostname="n3.example",
    Started='"2026-03-01T08:05:00.19Z"',
    Idle_timeout="5m",
    Resources="cpus: 2x18\nmem: 187.50 GiB",
    Time_Limit="1day 23h 59m 50s",
    Manager="SLURM",
    Manager_Job_ID=4411,
)


@pytest.mark.parametrize(
    "damage",
    [
        lambda text: text,
        lambda text: text.replace("|", "│").replace("+-", "┼─").replace("-+", "─┼").replace("--", "──"),
        lambda text: "\n".join(" ".join(line.split()) for line in text.split("\n")),
        lambda text: text.replace("\n", "\n\n"),
        lambda text: "\n".join(line for line in text.split("\n") if not line.startswith("+")),
        lambda text: "```\n" + text.replace("RUNNING", "\x1b[32mRUNNING\x1b[0m") + "```",
    ],
    ids=["plain", "drawn borders", "spaces collapsed", "double spacing", "no rulers", "fence and colour"],
)
def test_a_record_with_multi_line_cells_survives_damage(damage):
    found = snapshot_of(damage(WORKER)).get(Worker, 3)
    assert (found.host, found.allocation, found.resources) == ("n3.example", "4411", {"cpus": 36, "mem": 192000})
    assert (found.time_limit, found.started_utc) == (48 * HOUR - 10, datetime(2026, 3, 1, 8, 5))


def test_a_wide_table_that_the_terminal_wrapped_is_read():
    header = ("ID", "State", "Working directory", "Worker count", "Queue time", "Start time", "Finish time")
    rows = table(
        header, ("91.pbs", "FAILED", "/home/ada/.hq-server/001/autoalloc/2-gpu/001", 1, "01.03.2026 09:00:00", "", "")
    )
    found = snapshot_of(wrapped(rows)).get(Allocation, "91.pbs")
    assert (found.state, found.queue) == ("failed", 2)


def test_variants_and_dependencies_are_read_from_task_info():
    resources = "# Variant 1\ncpus: 4 compact!\ngpus: 0.5 compact\n\n# Variant 2\ncpus: all"
    text = "$ hq task info 7 2\n" + record(Task_ID=2, State="WAITING", Resources=resources, Dependencies="0,1")
    found = snapshot_of(text).get(Task, ("7", 2))
    first, second = found.request.variants
    assert (first, second) == (
        Variant(amounts=(("cpus", 4), ("gpus", 0.5)), strict=True),
        Variant(amounts=(("cpus", ALL),)),
    )
    assert found.dependencies == (0, 1)


@pytest.mark.parametrize(
    "text",
    [
        record(Server_directory="/home/ada/.hq-server", Version="v0.21.1"),
        "$ hq --version\nhyperqueue v0.21.1\n",
        "$ ~/hq-v0.21.1-linux-x64/hq job list\n" + job_list(),
    ],
)
def test_the_version_is_found(text):
    assert snapshot_of(text).all(Server)[0].version == (0, 21)


@pytest.mark.parametrize(
    ("text", "amount"),
    [
        ("8", 8),
        ("5x2 1x6", 16),
        ("range(0-3)", 4),
        ("sum(1.5)", 1.5),
        ("[[0, 1], [2]]", 3),
        ("2.00 GiB", 2048),
        ("x", None),
    ],
)
def test_capacities(text, amount):
    assert parse_capacity(text) == amount


def test_commands_are_read_from_a_script_and_the_programs_own_options_are_not():
    script = (
        "#!/bin/bash\n"
        "hq alloc add slurm --time-limit 1:30:00 \\\n    --cpus=4 --resource 'fpga=[a,b]' -- -p debug\n"
        "hq submit --cpus '2 scatter' --time-request=90s ./sim --cpus 99\n"
    )
    snapshot = snapshot_of(script)
    (found,) = snapshot.all(Queue)
    assert (found.time_limit, found.some_resources, found.batch_arguments) == (
        5400,
        {"cpus": 4, "fpga": 2},
        ("-p", "debug"),
    )
    assert snapshot.all(HqJob)[0].typed.variants == (Variant(amounts=(("cpus", 2),), time=90),)


@pytest.mark.parametrize(("cpus", "cause"), [(8, "request_unsatisfiable"), (4, "unknown")])
def test_a_worker_start_command_stands_for_the_worker(cpus, cause):
    text = f"$ hq worker start --cpus 4 &\n$ hq submit --cpus {cpus} ./sim\nJob submitted successfully, job ID: 1\n"
    assert report_of(text).verdict.cause == cause


LOG = """\
2026-03-01T08:00:00Z INFO Worker 1 registered from 10.0.0.1:4000
[2026-03-01T08:10:00.100Z INFO  tako::internal::server::rpc] Worker 1 (10.0.0.1:4000) connection closed: {}
"""
REFUSED = """\
2026-03-01T08:20:00Z ERROR Failed to submit allocation into queue 2: sbatch execution failed

Caused by:
    Exit code: 1
    Stderr: the account is closed
"""
PAUSED = "2026-03-01T08:30:00Z ERROR The queue 2 had too many failed submissions, it will be paused.\n"


def test_the_log_tells_of_lost_workers_but_not_of_orderly_ends():
    assert codes(report_of(LOG.format("heartbeat lost"))) == ["hyperqueue.workers-lost"]
    assert codes(report_of(LOG.format("idle timeout"))) == []


def test_the_log_tells_why_a_queue_gets_no_workers():
    assert codes(report_of(REFUSED)) == ["hyperqueue.allocations-fail"]
    (found,) = report_of(REFUSED + PAUSED).findings
    assert found.title.endswith("allocation queue 2 is paused after too many failed submissions.")
    assert "`the account is closed`" in found.detail
    resumed = "2026-03-01T08:40:00Z INFO Allocation queue 2 successfully resumed\n"
    assert codes(report_of(REFUSED + PAUSED + resumed)) == []


def test_a_missing_server_is_the_verdict_unless_one_answered():
    error = 'Error: No running instance of HQ found at "/home/ada/.hq-server".\n'
    assert report_of(error).findings[0].code == "hyperqueue.server-unreachable"
    assert report_of(error + job_list((1, "sim", "FINISHED", 1))).verdict.cause == "healthy"


def test_deep_and_unclosed_json_is_survived():
    text = '{"task_stats":' * 5000 + "1" + "}" * 4000 + "\n" + '\\"' * 20_000 + "\n\n" + pretty([TOO_BIG])
    assert report_of(text).verdict.job == "7"


EVERYTHING = answers(
    job(
        7, variant(cpus=2, time=HOUR), tasks=[task(), task("running", 1), task("failed", 1, error="x")], time_limit=9.0
    ),
    job(8, variant(nodes=2)),
    workers=[worker(1, allocation="40", time_limit=HOUR, idle_timeout=9.0, assigned=1, min_utilization=0.5)],
    queues=[queue(known=4)],
    allocations=[allocation(41)],
) | {"explain": explanation(7, 0, 1)}
ODD_VALUES = [
    "null",
    "-1",
    "0",
    "1e17",
    "1e400",
    '""',
    '"\\ud800"',
    '"9999-12-31T23:59:59Z"',
    "[]",
    "{}",
    "[[1]]",
    "true",
]


@given(st.data())
def test_json_with_values_of_any_type_never_raises(data):
    lines = "".join(map(pretty, EVERYTHING.values())).split("\n")
    leaves = [index for index, line in enumerate(lines) if '": ' in line and line[-1] not in "[{"]
    for index in data.draw(st.lists(st.sampled_from(leaves), min_size=5, max_size=25)):
        comma = "," * lines[index].endswith(",")
        lines[index] = f"{lines[index].partition(': ')[0]}: {data.draw(st.sampled_from(ODD_VALUES))}{comma}"
    assert report_of("\n".join(lines)).to_json()


TABLES = (
    "$ hq submit --cpus 2 --time-request 1h ./sim\nJob submitted successfully, job ID: 7\n"
    + record(ID=7, State="[#.]\nRUNNING (1)\nWAITING (1)", Tasks=2, Resources="cpus: 2 compact", Makespan="3m")
    + table(("Task ID", "State", "Worker", "Error"), (0, "RUNNING", "n1", ""), (1, "WAITING", "", ""))
    + worker_list((1, "RUNNING", "n1", "cpus 2", "SLURM", 40))
    + queue_list((1, "PAUSED", 1, 1, "12h", "SLURM", "", "-pcpu"))
    + "Task 7@1 is ready to run because it has no dependencies.\n"
    + table(
        ("Worker Id", "Runnable", "Variant", "Type", "Provides", "Request"), (1, "No", 0, "nodes", "group size 1", 2)
    )
    + WORKER
    + LOG
)


@given(
    st.lists(st.tuples(st.integers(0, len(TABLES)), st.integers(0, 30), st.text("|+-09 \n²x", max_size=4)), max_size=8)
)
def test_tables_with_any_edits_never_raise(edits):
    text = TABLES
    for start, length, insert in edits:
        text = text[:start] + insert + text[start + length :]
    with contextlib.suppress(NothingRecognised):
        assert report_of(text).to_json()
