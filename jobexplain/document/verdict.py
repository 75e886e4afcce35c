"""Orders findings, picks the verdict, and says what to paste next."""

from collections.abc import Iterable, Sequence
from typing import get_args

from jobexplain.document.question import Question
from jobexplain.model.findings import CAUSES, Confidence, Finding, Severity, Step
from jobexplain.model.report import Verdict
from jobexplain.schedulers.registry import SCHEDULERS

MOST_STEPS = 8

_SEVERITIES = get_args(Severity)
_CONFIDENCES = get_args(Confidence)
_PRECEDENCE = {cause: rank for rank, cause in enumerate(CAUSES)}
_PROCESS_STEP = Step(
    "top -b -H -n 2 -d 5 -u $USER",
    "Run on the job's node, it shows what each thread does now and how much CPU time it has had.",
)


def most_serious_first(findings: Iterable[Finding]) -> list[Finding]:
    def seriousness(finding: Finding) -> tuple[int, ...]:
        return (
            _SEVERITIES.index(finding.severity),
            not can_lead(finding),
            not (finding.whole and finding.severity != "note"),
            finding.confidence == "possible" and finding.severity != "note",
            _PRECEDENCE[finding.cause],
            _CONFIDENCES.index(finding.confidence),
        )

    return sorted(findings, key=seriousness)


def without_false_comfort(findings: Sequence[Finding]) -> list[Finding]:
    """That a scheduler sees nothing wrong with a job is not worth saying once something wrong has been found."""
    troubled = {finding.job for finding in findings if finding.severity != "note"}
    return [
        finding
        for finding in findings
        if (finding.cause, finding.confidence) != ("healthy", "possible") or troubled.isdisjoint((finding.job, None))
    ]


def can_lead(finding: Finding) -> bool:
    return finding.severity != "note" or finding.cause in ("unknown", "healthy")


def concerning(question: Question, findings: Sequence[Finding]) -> list[Finding]:
    """Of ordered findings, those about the job in question; at each severity, those that name no job follow."""
    own = [finding for finding in findings if question.is_about(finding.scheduler, finding.job)]
    own = [finding for finding in own if not finding.whole or finding.job == question.job_id]
    unowned = [finding for finding in findings if finding.job is None]
    return sorted(own + unowned, key=lambda finding: _SEVERITIES.index(finding.severity))


def verdict_of(question: Question, lead: Finding | None) -> Verdict:
    if lead is None:
        subject = f"job {question.job_id}" if question.job_id else "the job"
        return Verdict(
            cause="unknown",
            scheduler=question.scheduler,
            job=question.job_id,
            action="user",
            confidence="possible",
            headline=f"This output does not show whether anything is wrong with {subject}.",
        )
    return Verdict(
        cause=lead.cause,
        scheduler=lead.scheduler or question.scheduler,
        job=lead.job or question.job_id,
        action=lead.action,
        confidence=lead.confidence,
        headline=lead.title,
        finding=0,
    )


def next_steps(verdict: Verdict, findings: Sequence[Finding]) -> tuple[Step, ...]:
    steps: list[Step] = []
    reasons: set[str] = set()  # of an array's like tasks, one is example enough
    for finding in findings:
        steps += [step for step in finding.next if step.why not in reasons]
        reasons.update(step.why for step in finding.next)
    if verdict.cause == "unknown" and not steps:
        scheduler = SCHEDULERS.get(verdict.scheduler or "")
        steps = list(scheduler.next_steps(verdict.job)) if scheduler else []
        steps = steps or [_PROCESS_STEP]
    first_of_each = {step.command: step for step in reversed(steps)}
    return tuple(first_of_each[command] for command in dict.fromkeys(step.command for step in steps))[:MOST_STEPS]
