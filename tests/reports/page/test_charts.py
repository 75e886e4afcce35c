from plotly.graph_objects import Figure

from jobexplain.model.report import HostEntry
from reports.page import charts
from reports.page.balance import worst_first
from tests.documents import document, process


def compared(*processes, host="n1"):
    return worst_first(document(hosts=(HostEntry(name=host, processes=processes),)))


def test_bars_start_at_zero_and_mark_the_mean():
    figure = Figure(charts.thread_bars(compared(process(5, times=[59, 60, 61]))[0]))
    assert (figure.data[0].x, figure.data[0].y) == (("5", "6", "7"), (59, 60, 61))
    assert figure.layout.yaxis.range[0] == 0
    assert (figure.layout.shapes[0].y0, figure.layout.shapes[0].y1) == (60, 60)


def test_an_ambiguous_main_thread_is_hatched():
    figure = Figure(charts.thread_bars(compared(process(5, times=[4, 1], main_thread_ambiguous=True))[0]))
    assert figure.data[0].marker.pattern.shape == ("/", "")


def test_a_heatmap_keeps_the_hosts_order_and_leaves_absent_threads_blank():
    cells = Figure(charts.heatmap(compared(process(5, times=[3, 3, 3]), process(9, times=[8, 0])))).data[0]
    assert cells.y == ("PID 5 on n1", "PID 9 on n1")
    assert [list(row) for row in cells.z] == [[3, 3, 3], [8, 0, None]]
    assert (cells.zmin, cells.zmax) == (0, 8)


def test_markup_in_a_host_name_is_escaped_for_plotly():
    placed = compared(process(5, times=[1, 1]), host="<b>n&1")
    assert charts.heatmap(placed)["data"][0]["y"] == charts.rank_bars(placed)["data"][0]["x"]
    assert charts.heatmap(placed)["data"][0]["y"] == ["PID 5 on &lt;b&gt;n&amp;1"]


def test_the_jobs_own_work_comes_before_other_jobs_and_launchers_and_the_unknown_is_left_out():
    placed = compared(
        process(10, times=[9, 0, 0], role="launcher"),
        process(20, times=[9, 0], job="28"),
        process(30, times=[9, 9]),
        process(40, times=[9, 5]),
        process(50, times=[9, None]),
        process(60, times=[9]),
    )
    assert [entry.process.pid for entry in placed] == [40, 30, 20, 10]
