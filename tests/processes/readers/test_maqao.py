import pytest

from tests.processes.listings import listings_of
from tests.support import report_of

ROWS = [
    ["ID", "Observed Processes", "Observed Threads", "Elapsed Time (s)", "Time(s)"],
    ["►Node n1+", "1", "2", "", "9.0"],
    ["►Process 52+", "", "2", "", "9.0"],
    ["○Thread 52", "", "", "10.0", "9.0"],
    ["○Thread 53", "", "", "10.0", "3.5"],
    ["►Node n2+", "1", "1", "", "8.0"],
    ["►Process 52+", "", "1", "", "8.0"],
    ["○Thread 52", "", "", "10.0", "8.0"],
]
FORMS = {
    "markdown": "\n".join(f"| {' | '.join(row)} |" for row in ROWS),
    "text": "\n".join("\t".join(row) for row in ROWS),
    "html": "<table>" + "".join(f"<tr><td>{'</td><td>'.join(row)}</td></tr>" for row in ROWS) + "</table>",
}


@pytest.mark.parametrize("form", FORMS)
def test_each_node_has_its_processes_and_their_threads_times(form):
    found = [
        (listing.host, process.pid, process.cpu_seconds, [thread.cpu_seconds for thread in process.threads])
        for listing in listings_of(FORMS[form])
        for process in listing.processes
    ]
    assert found == [("n1", 52, 12.5, [9, 3.5]), ("n2", 52, 8, [8])]


def test_a_programs_own_thread_messages_are_no_table():
    assert listings_of("Thread 1 2.5\nThread 2 2.6\nProcess 7 4") == []


def test_an_unfolded_row_and_a_time_in_thousands_are_read():
    (listing,) = listings_of(
        "▼Node n-1\u2013\t1\t1\t1.20 E3\n▼Process 52\u2013\t\t1\t1.20 E3\n○Thread 52\t\t\t1.20 E3\n"
    )
    assert (listing.host, listing.processes[0].pid, listing.processes[0].cpu_seconds) == ("n-1", 52, 1200)


@pytest.mark.parametrize(("seconds", "cause"), [(6.0, "healthy"), (0.5, "unknown")])
def test_a_profile_of_a_few_seconds_is_judged(seconds, cause):
    assert report_of(f"►Process 52+ 2 {seconds}\n○Thread 52 {seconds}\n○Thread 53 {seconds}\n").verdict.cause == cause
