"""Plotly figures, as plain dicts. They hold no colours: plots.js takes those from the stylesheet."""

import html
from collections.abc import Sequence
from typing import Any

from jobexplain.text.phrases import say_number
from reports.page.balance import Placed
from reports.page.wording import clip

Figure = dict[str, Any]

MOST_RANK_BARS = 4096
MOST_HEATMAP_ROWS = 1024
MOST_HEATMAP_COLUMNS = 256


def thread_bars(placed: Placed) -> Figure:
    process = placed.process
    names = [str(position if thread.tid is None else thread.tid) for position, thread in enumerate(process.threads, 1)]
    figure = _bars("Thread", names, placed.times)
    if process.main_thread_ambiguous:
        hatching = ["/" if thread.tid == process.pid else "" for thread in process.threads]
        figure["data"][0]["marker"] = {"pattern": {"shape": hatching}}
    return figure


def rank_bars(ranks: Sequence[Placed]) -> Figure:
    shown = ranks[:MOST_RANK_BARS]
    return _bars("Process", [_label(rank.name) for rank in shown], [rank.process.cpu_seconds or 0 for rank in shown])


def _bars(of: str, names: list[str], times: list[float]) -> Figure:
    """From zero, with the mean marked."""
    mean = sum(times) / len(times)
    bars = {"type": "bar", "x": names, "y": times, "hovertemplate": "%{x}: %{y:,.2f} s<extra></extra>"}
    layout = {
        "height": 250,
        "xaxis": {"type": "category", "title": {"text": of}, "nticks": 12},
        "yaxis": {"range": [0, max(times) * 1.15], "title": {"text": "CPU time (s)"}},
        "shapes": [{"type": "line", "xref": "paper", "x0": 0, "x1": 1, "y0": mean, "y1": mean}],
        "annotations": [{"xref": "paper", "x": 1, "y": mean, "text": f"mean {say_number(mean)} s"}],
    }
    return {"data": [bars], "layout": layout}


def heatmap(worst_first: Sequence[Placed]) -> Figure:
    """A row for each process, in the hosts' order so that a slow node shows as a band. `meta` holds their pages."""
    rows = sorted(worst_first[:MOST_HEATMAP_ROWS], key=lambda placed: (placed.host, placed.number))
    width = min(max(len(placed.times) for placed in rows), MOST_HEATMAP_COLUMNS)
    cells = {
        "type": "heatmap",
        "y": [_label(placed.name) for placed in rows],
        "z": [[*(round(time, 2) for time in row.times[:width]), *[None] * (width - len(row.times))] for row in rows],
        "zmin": 0,
        "zmax": max(placed.most for placed in rows),
        "meta": [placed.page for placed in rows],
        "hoverongaps": False,
        "hovertemplate": "%{y}, thread %{x}: %{z:,.2f} s<extra></extra>",
        "colorbar": {"title": {"text": "CPU time (s)", "side": "right"}, "thickness": 12, "outlinewidth": 0},
    }
    layout = {
        "height": 120 + min(16 * len(rows), max(400, len(rows))),
        "xaxis": {"title": {"text": "Thread, counted from 0"}},
        "yaxis": {"type": "category", "autorange": "reversed", "nticks": 24, "showgrid": False},
    }
    return {"data": [cells], "layout": layout}


def _label(text: str) -> str:
    """Plotly reads tags and entities in labels."""
    return html.escape(clip(text, 60), quote=False)
