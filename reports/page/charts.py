"""Plotly figures, as plain dicts. They hold no colours: plots.js takes those from the stylesheet."""

import html
from collections.abc import Sequence
from typing import Any

from jobexplain.text.phrases import say_duration
from reports.page.balance import Threaded
from reports.page.wording import clip

Figure = dict[str, Any]

MOST_HEATMAP_ROWS = 1024
MOST_HEATMAP_COLUMNS = 256


def thread_bars(threaded: Threaded) -> Figure:
    threads = threaded.process.threads
    bars: Figure = {
        "type": "bar",
        "x": [str(position if thread.tid is None else thread.tid) for position, thread in enumerate(threads, 1)],
        "y": [thread.cpu_seconds for thread in threads],
        "hovertemplate": "Thread %{x}: %{y:,.2f} s<extra></extra>",
    }
    if threaded.process.main_thread_ambiguous:
        bars["marker"] = {
            "pattern": {"shape": ["/" if thread.tid == threaded.process.pid else "" for thread in threads]}
        }
    mean = threaded.mean
    layout = {
        "height": 250,
        "xaxis": {"type": "category", "title": {"text": "Thread"}, "nticks": 12},
        "yaxis": {"range": [0, threaded.most * 1.15], "title": {"text": "CPU time (s)"}},
        "shapes": [{"type": "line", "xref": "paper", "x0": 0, "x1": 1, "y0": mean, "y1": mean}],
        "annotations": [{"xref": "paper", "x": 1, "y": mean, "text": f"mean {say_duration(mean)}"}],
    }
    return {"data": [bars], "layout": layout}


def heatmap(worst_first: Sequence[Threaded]) -> Figure:
    """A row for each process, in the hosts' order so that a slow node shows as a band. `meta` holds their pages."""
    rows = sorted(worst_first[:MOST_HEATMAP_ROWS], key=lambda threaded: (threaded.host, threaded.number))
    width = min(max(len(threaded.times) for threaded in rows), MOST_HEATMAP_COLUMNS)
    cells = {
        "type": "heatmap",
        "y": [_label(threaded.name) for threaded in rows],
        "z": [[*(round(time, 2) for time in row.times[:width]), *[None] * (width - len(row.times))] for row in rows],
        "zmin": 0,
        "zmax": max(threaded.most for threaded in rows),
        "meta": [threaded.page for threaded in rows],
        "hoverongaps": False,
        "hovertemplate": "%{y}, thread %{x}: %{z:,.2f} s<extra></extra>",
        "colorbar": {"title": {"text": "CPU time (s)", "side": "right"}, "thickness": 12, "outlinewidth": 0},
    }
    layout = {
        "height": min(120 + 16 * len(rows), 600),
        "xaxis": {"title": {"text": "Thread, counted from 0"}},
        "yaxis": {"type": "category", "autorange": "reversed", "nticks": 24, "showgrid": False},
    }
    return {"data": [cells], "layout": layout}


def _label(text: str) -> str:
    """Plotly reads tags and entities in labels."""
    return html.escape(clip(text, 60), quote=False)
