"""Carries a cause up from one scheduler's job to another's that only waits for it."""

from collections.abc import Sequence

from msgspec import structs

from jobexplain.document.verdict import can_lead
from jobexplain.model.findings import Finding


def with_causes_from_below(findings: Sequence[Finding]) -> list[Finding]:
    """`findings` come most serious first. One that `waits_on` a job takes that job's cause and fixes."""
    leads = {(finding.scheduler, finding.job): finding for finding in reversed(findings) if can_lead(finding)}
    return [_joined(finding, leads.get(finding.waits_on)) if finding.waits_on else finding for finding in findings]


def _joined(above: Finding, below: Finding | None) -> Finding:
    if below is None or below.severity != "blocker":
        return above
    return structs.replace(
        above,
        cause=below.cause,
        action=below.action,
        confidence=above.confidence if below.confidence == "certain" else below.confidence,
        title=f"{above.title.removesuffix('.')}: {below.title[0].lower()}{below.title[1:]}"
        if below.title.startswith("Job ")
        else f"{above.title} {below.title}",
        detail=f"{above.detail} {below.detail}",
        evidence=above.evidence + below.evidence,
        fixes=below.fixes + above.fixes,
        next=below.next,
        root=below.root or above.root,
    )
