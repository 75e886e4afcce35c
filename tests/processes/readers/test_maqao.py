import pytest

from tests.processes.listings import listings_of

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
