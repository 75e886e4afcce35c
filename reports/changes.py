"""What differs between two reports on one job."""

from jobexplain.model.findings import Finding
from jobexplain.model.report import Report

MOST_CHANGES = 12
NO_CHANGE = "The state and the findings are the same as before."
NOTHING_NEW_READ = "Nothing in the added output was recognised."


def changes_between(before: Report, after: Report) -> list[str]:
    changes = []
    if before.jobs and after.jobs:
        old, new = before.jobs[0], after.jobs[0]
        if old.state and new.state and old.state != new.state:
            changes.append(f"The state went from {old.state} to {new.state}.")
        if old.hosts and new.hosts and set(old.hosts) != set(new.hosts):
            changes.append("The job is on other hosts now.")
    # A title holds times and counts that move on, so findings are told apart by rule and culprit.
    earlier, later = _findings(before), _findings(after)
    changes += [f"New: {finding.title}" for key, finding in later.items() if key not in earlier]
    changes += [f"No longer found: {finding.title}" for key, finding in earlier.items() if key not in later]
    if not changes and before.verdict.headline != after.verdict.headline:
        changes.append(f"The cause is the same. Before, it read: {before.verdict.headline}")
    return changes[:MOST_CHANGES] or [NO_CHANGE]


def changes_by_adding(before: Report, after: Report) -> list[str]:
    added = after.captures[len(before.captures) :]
    unread = added and not any(capture.lines_read for capture in added)
    return [*([NOTHING_NEW_READ] if unread else []), *changes_between(before, after)]


def _findings(report: Report) -> dict[tuple[str | None, ...], Finding]:
    return {(finding.code, finding.cause, finding.job, finding.root): finding for finding in report.findings}
