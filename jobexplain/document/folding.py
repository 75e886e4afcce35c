"""Folds like findings, so that what was seen on 64 nodes or in 200 jobs is shown once."""

import re
from collections.abc import Hashable
from dataclasses import dataclass

from jobexplain.model.findings import Finding
from jobexplain.model.report import Report
from jobexplain.text.nodesets import fold
from jobexplain.text.phrases import say_list

_UNITS = frozenset({"s", "min", "h", "d", "B", "KiB", "MiB", "GiB", "TiB", "PiB"})
_WORD = re.compile(r"\w++(?>(?:[.-]\w++)*)")
_DIGIT = re.compile(r"\d")


@dataclass(frozen=True)
class Fold:
    """Findings that differ only in their hosts, jobs and figures. The first speaks for all."""

    findings: tuple[Finding, ...]
    in_question: bool  # about the verdict's job, or about no job

    @property
    def first(self) -> Finding:
        return self.findings[0]

    @property
    def others(self) -> str:
        """`63 more like this on n[2-64]`; empty for a finding that stands alone."""
        rest = self.findings[1:]
        if not rest:
            return ""
        jobs = list(dict.fromkeys(finding.job for finding in rest if finding.job and finding.job != self.first.job))
        hosts = fold(host for finding in rest for host in finding.hosts)
        if jobs:
            return f"{len(rest):,} more like this, for {'jobs' if len(jobs) > 1 else 'job'} {say_list(jobs)}"
        return f"{len(rest):,} more like this" + (f" on {hosts}" if hosts else "")


def fold_findings(report: Report) -> list[Fold]:
    """In the report's order, those about the job in question first."""
    groups: dict[tuple[bool, Hashable], list[Finding]] = {}
    for finding in report.findings:
        groups.setdefault((finding.job in (None, report.verdict.job), _likeness(finding)), []).append(finding)
    folds = [Fold(tuple(findings), in_question) for (in_question, _), findings in groups.items()]
    return sorted(folds, key=lambda group: not group.in_question)


def _likeness(finding: Finding) -> Hashable:
    varying = _UNITS.union(finding.hosts)
    words = tuple(word for word in _WORD.findall(finding.title) if word not in varying and not _DIGIT.search(word))
    return finding.code, finding.cause, finding.severity, finding.confidence, finding.action, words
