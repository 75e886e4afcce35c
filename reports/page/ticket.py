"""A report as text for a ticket: ASCII, short, and relying on no indentation."""

import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

from jobexplain.document.folding import fold_findings
from jobexplain.model.findings import Fix
from jobexplain.model.report import Report
from reports.page import wording
from reports.page.markup import PLAIN, Markup

LIMIT = 4000
_LONGEST_COMMAND = 600
_LOOK_ALIKES = str.maketrans("‘’“”–—−×·►○", "''\"\"---x->o")


class TicketLink(NamedTuple):
    address: str
    only_for: str = ""  # who can open it besides staff, if it needs a sign-in


def ticket_text(report: Report, link: TicketLink | None, markup: Markup = PLAIN) -> str:
    """The verdict, the job, the time and the link always; then, by importance, whatever else there is room for."""
    ending = _ending(link, markup)
    room = LIMIT - 1 - _size(ending)
    kept = []
    for place, paragraph in _paragraphs(report, markup):
        if (size := _size(f"{paragraph}\n\n")) <= room:
            kept.append((place, paragraph))
            room -= size
    return "\n\n".join([*(paragraph for _, paragraph in sorted(kept, key=lambda pair: pair[0])), ending])


def _ending(link: TicketLink | None, markup: Markup) -> str:
    if link is None:
        return "The full report is not shared.\n"
    readers = f", for {link.only_for} and support staff" if link.only_for else ""
    return f"{markup.label(f'Full report{readers}')} {link.address}\n"


def _size(text: str) -> int:
    """Mail and web forms send a line end as two characters."""
    return len(text) + text.count("\n")


def _paragraphs(report: Report, markup: Markup) -> Iterator[tuple[int, str]]:
    """The most important first, each with its place in the text."""
    lead = wording.lead_finding(report)
    fixes = lead.fixes[:3] if lead else ()
    yield 0, _labelled(markup, "Verdict", report.verdict.headline, most=400)
    yield 1, markup.line_break.join(_labelled(markup, label, text, most=80) for label, text in _facts(report))
    yield from ((4, _fix(markup, fix)) for fix in fixes[:1])
    if lead and lead.evidence:
        lines = dict.fromkeys(_one_line(evidence.text, 200) for evidence in lead.evidence[:5])
        yield 3, markup.label("Evidence") + "\n" + markup.verbatim("\n".join(lines))
    steps = [step for step in report.next if all(step.command != fix.command for fix in fixes)]
    yield from ((5, _with_command(markup, "Run next", step.why, step.command)) for step in steps[:3])
    if lead and lead.detail:
        yield 2, _labelled(markup, "Why", lead.detail, most=900)
    yield from ((4, _fix(markup, fix)) for fix in fixes[1:])
    also = [fold for fold in fold_findings(report) if fold.in_question and fold.first is not lead]
    yield from ((6, _labelled(markup, "Also", f.first.title, most=300)) for f in also[:4] if f.first.severity != "note")


def _facts(report: Report) -> Iterator[tuple[str, str]]:
    verdict, job = report.verdict, wording.job_in_question(report)
    about = ", ".join(filter(None, [wording.scheduler_title(verdict.scheduler), job.state if job else None]))
    label, time = wording.time_of_capture(report)
    facts = {
        "Who acts": wording.who_acts(verdict),
        "Confidence": verdict.confidence,
        "Job": verdict.job and (f"{verdict.job} ({about})" if about else verdict.job),
        "Owner": job.owner if job else None,
        "Cluster": report.cluster,
        label: wording.say_zoned(time),
    }
    return ((label, text) for label, text in facts.items() if text)


def _labelled(markup: Markup, label: str, text: str, most: int) -> str:
    return f"{markup.label(label)} {markup.prose(_one_line(text, most))}"


def _fix(markup: Markup, fix: Fix) -> str:
    return _with_command(markup, f"Fix ({wording.WHOSE_FIX[fix.who].lower()})", fix.text, fix.command)


def _with_command(markup: Markup, label: str, text: str, command: str | None) -> str:
    """A command that was cut or respelled would do something else, so it is given whole or not at all."""
    said = _labelled(markup, label, text, most=400)
    if not command:
        return said
    if len(command) > _LONGEST_COMMAND or re.search(r"[^ -~\n]", command):
        return f"{said} The command is in the full report."
    return f"{said}\n{markup.verbatim(command)}"


def _one_line(text: str, most: int) -> str:
    spelled_out = unicodedata.normalize("NFKD", " ".join(text.split())[: most + 1].translate(_LOOK_ALIKES))
    letters = "".join(letter for letter in spelled_out if not unicodedata.combining(letter))
    return wording.clip(re.sub(r"[^ -~]", "?", letters), most)
