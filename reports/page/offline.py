"""A report as one HTML file that needs no server. It quotes the evidence, and holds no capture and no address."""

import base64
import hashlib
from pathlib import Path

from django.contrib.staticfiles import finders
from django.template.loader import render_to_string

from jobexplain.model.report import Report
from reports.page import charts
from reports.page.sections import OFFLINE, sections
from reports.site import advice_for


def offline_html(report: Report) -> str:
    context = sections(report, OFFLINE)
    names = ["js/copy.js", "js/forest.js", *(["plotly.min.js", "js/plots.js"] if context["has_plots"] else [])]
    scripts = [_static(name) for name in names]
    context |= {
        "offline": True,
        "openable": (),
        "advice": advice_for(report),
        "heatmap": charts.heatmap(context["heatmap_rows"]) if context["heatmap_rows"] else None,
        "styles": _static("css/site.css") + _static("css/report.css"),
        "scripts": scripts,
        "script_hashes": [base64.b64encode(hashlib.sha256(script.encode()).digest()).decode() for script in scripts],
    }
    return render_to_string("report/offline.html", context)


def _static(name: str) -> str:
    return Path(str(finders.find(name))).read_text(encoding="utf-8")
