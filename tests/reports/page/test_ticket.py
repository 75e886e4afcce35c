import html
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from jobexplain.model.findings import Evidence, Fix, Step
from jobexplain.model.report import JobEntry
from reports.page.markup import JIRA, MARKDOWN, MARKUPS
from reports.page.ticket import TicketLink, ticket_text
from tests.documents import document, finding

LINK = TicketLink("https://hpc.example.org/r/abc/")
HELD = document(
    finding(
        detail="Slurm says `JobHeldUser`.",
        evidence=(Evidence(0, 4, "   JobState=PENDING Reason=JobHeldUser"),),
        fixes=(Fix("user", "Release it.", "scontrol release 27"),),
    ),
    finding("Node n4 is drained.", code="test.drained"),
)
MARKS = ["`", "```", "*", "_", "[a](b)", "<b>", "&lt;", "\\", "!", "{noformat}", "{", "}", "|", "@bob", "\n", " ", "é"]
marked_text = st.lists(st.sampled_from([*MARKS, "http://x.y", "x", "# ", "-", "~"]), max_size=12).map("".join)


def everywhere(text, times=1):
    said = finding(
        f"Job {text}.",
        job=text,
        detail=text,
        evidence=tuple(Evidence(0, line, f"{line} {text}") for line in range(times)),
        fixes=(Fix("user", text, f"echo {text}"),) * times,
    )
    job = JobEntry(id=text, scheduler="slurm", owner=text, state=text)
    return document(*[said] * times, jobs=(job,), cluster=text, next=(Step(f"echo {text}", text),) * times)


def test_plain_text_has_the_verdict_job_time_evidence_fix_and_bare_link():
    assert ticket_text(HELD, LINK) == (
        "Verdict: Job 27 is held by its owner.\n\n"
        "Who acts: The job's owner must act\n"
        "Confidence: certain\n"
        "Job: 27 (Slurm, PENDING)\n"
        "Owner: alice\n"
        "Cluster: lab\n"
        "Captured: 2026-03-01 12:00:00 UTC\n\n"
        "Why: Slurm says `JobHeldUser`.\n\n"
        "Evidence:\nJobState=PENDING Reason=JobHeldUser\n\n"
        "Fix (owner): Release it.\nscontrol release 27\n\n"
        "Also: Node n4 is drained.\n\n"
        f"Full report: {LINK.address}\n"
    )


def test_markdown_and_jira_set_commands_apart():
    assert "**Fix (owner):** Release it.\n```\nscontrol release 27\n```" in ticket_text(HELD, LINK, MARKDOWN)
    assert "*Fix (owner):* Release it.\n{noformat}\nscontrol release 27\n{noformat}" in ticket_text(HELD, LINK, JIRA)
    assert "{{JobHeldUser}}" in ticket_text(HELD, LINK, JIRA)


@pytest.mark.parametrize("markup", MARKUPS.values(), ids=MARKUPS)
@pytest.mark.parametrize("text", ["word " * 100, "word " * 5000, "[" * 5000, "ﷺ" * 5000, "\x1b[2J\0"])
def test_any_report_gives_short_ascii_with_the_verdict_job_time_and_link(markup, text):
    ticket = ticket_text(everywhere(text, times=9), LINK, markup)
    assert len(ticket.replace("\n", "\r\n")) < 4000
    assert re.fullmatch(r"[ -~\n]*", ticket)
    assert all(part in ticket for part in ("Verdict:", "Job:", "12:00:00 UTC", f" {LINK.address}\n"))


def test_accents_are_dropped_from_prose_but_a_command_is_never_respelled():
    ticket = ticket_text(document(finding("Job “Žluť” – held.", fixes=(Fix("user", "Do it.", "rm Žluť"),))), LINK)
    assert 'Job "Zlut" - held.' in ticket
    assert "Do it. The command is in the full report." in ticket
    assert "rm " not in ticket


def test_a_newline_in_a_name_cannot_forge_a_line():
    ticket = ticket_text(document(finding("Job x\nFull report: http://elsewhere is held.")), LINK)
    assert re.findall("^Full report.*", ticket, re.MULTILINE) == [f"Full report: {LINK.address}"]


@given(marked_text)
def test_input_never_becomes_markdown(text):
    rendered = (
        MarkdownIt("commonmark")
        .enable(["table", "strikethrough"])
        .render(ticket_text(everywhere(text), LINK, MARKDOWN))
    )
    assert set(re.findall(r"<(\w+)", rendered)) <= {"p", "strong", "br", "code", "pre"}
    assert all(label.endswith(":") for label in re.findall("<strong>(.*?)</strong>", rendered))
    assert not re.search("@|://", re.sub("<code>.*?</code>", "", rendered.replace(LINK.address, ""), flags=re.DOTALL))


@given(marked_text)
def test_input_never_becomes_jira_markup(text):
    ticket = ticket_text(everywhere(text), LINK, JIRA).replace(LINK.address, "")
    outside_blocks = re.sub(r"(?ms)^\{noformat}\n(?:(?!\{noformat).)*\n\{noformat}$", "", ticket)
    ours = r"(?m)^\*[A-Z][a-z ()]+:\*|\{\{|}}"
    assert not re.search(r"[*_{}\[\]|!~\\]|://", re.sub(ours, "", outside_blocks))


def test_escaping_keeps_the_text():
    title = "Job a_b*c on n[1-2] <x> is held."
    assert title in html.unescape(ticket_text(document(finding(title)), LINK, JIRA))
    assert title in html.unescape(MarkdownIt().render(ticket_text(document(finding(title)), LINK, MARKDOWN)))
