"""Stores documents as finished reports, and reads their pages."""

import html
import json
import re

from jobexplain.model.capture import Capture
from reports.models import ShareLink
from tests.reports.app import stored

NINE_LINES = Capture(name="scontrol show job 27", text="".join(f"line {number}\n" for number in range(1, 10)))


def uploaded(report, captures=(NINE_LINES,)):
    return stored(report, tuple(captures), anonymous=True, owner="", requested_by="", from_cluster=False)


def address_of(report, captures=(NINE_LINES,)):
    return uploaded(report, captures).get_absolute_url()


def shared(row):
    return ShareLink.objects.create(report=row).get_absolute_url()


def section(response, name):
    return re.search(rf'<section id="{name}">.*?</section>', response.text, re.DOTALL)[0]


def words(markup):
    """What a reader sees of it, on one line."""
    visible = re.sub(r"<script.*?</script>|<pre [^>]*hidden>.*?</pre>", "", markup, flags=re.DOTALL)
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", re.sub(r"</?code>", "", visible))).split())


def figures(markup):
    return [json.loads(text) for text in re.findall(r'<script type="application/json">(.*?)</script>', markup)]
