from tests.support import report_of


def test_a_large_report_written_in_pieces_is_the_same_document():
    rows = "".join(f"{pid} ? 00:00:01 solver\n" for pid in range(100, 2600))
    report = report_of(f"[kim@n1 ~]$ ps -e\nPID TTY TIME CMD\n{rows}", "[kim@n2 ~]$ ps -e\n7 ? 00:00:01 solver")
    assert [len(host.processes) for host in report.hosts] == [2500, 1]
    assert b"".join(report.json_pieces()) == report.to_json()
