"""A report as text for a terminal."""

import shutil
import textwrap
from collections.abc import Iterator

from jobexplain.document.folding import Fold, fold_findings
from jobexplain.model.findings import Action
from jobexplain.model.report import FitTable, HostEntry, ProcessEntry, Report
from jobexplain.text.phrases import printable, say_command, say_count, say_duration

_MOST_FINDINGS = 20
_MOST_EVIDENCE = 4
_MOST_PROCESSES = 40
_DEEPEST_INDENT = 12
_WHO: dict[Action, str] = {"none": "nobody", "wait": "nobody, wait", "user": "you", "admin": "an administrator"}


def render(report: Report) -> str:
    verdict = report.verdict
    folds = fold_findings(report)
    sections = [
        [
            _paragraph(verdict.headline),
            f"Cause: {verdict.cause} ({verdict.confidence}). Who must act: {_WHO[verdict.action]}.",
        ],
        *(_finding(report, fold) for fold in folds[:_MOST_FINDINGS]),
        [f"{len(folds) - _MOST_FINDINGS:,} more findings; see --json."] if len(folds) > _MOST_FINDINGS else [],
        *map(_fit, report.fit),
        _chain(report),
        _timeline(report),
        *map(_host, report.hosts),
        _gaps(report),
        _next(report),
    ]
    return printable("\n\n".join(filter(None, map("\n".join, sections)))) + "\n"


def _paragraph(text: str, indent: int = 0) -> str:
    width, margin = min(shutil.get_terminal_size().columns, 110), " " * indent
    wrapper = textwrap.TextWrapper(width, margin, margin, break_long_words=False, break_on_hyphens=False)
    return "\n".join(map(wrapper.fill, text.splitlines()))


def _finding(report: Report, fold: Fold) -> Iterator[str]:
    finding = fold.first
    yield f"{finding.severity} [{finding.code}]"
    said = [finding.title if finding.title != report.verdict.headline else "", finding.detail, fold.others]
    yield from (_paragraph(text, 2) for text in said if text)
    if finding.figures:
        yield from (f"    {' | '.join(row)}" for row in (finding.figures.columns, *finding.figures.rows))
    for evidence in finding.evidence[:_MOST_EVIDENCE]:
        source = say_command(report.captures[evidence.capture].name)[:30]
        yield f"  > {source}:{evidence.line}: {evidence.text.strip()[:160]}"
    for fix in finding.fixes:
        yield _paragraph(f"Fix ({_WHO[fix.who].removeprefix('nobody, ')}): {fix.text}", 2)
        if fix.command:
            yield textwrap.indent(fix.command, " " * 6)


def _fit(table: FitTable) -> Iterator[str]:
    yield f"{table.title}: {table.outcome.replace('_', ' ')}"
    for row in table.rows:
        short = [
            f"{cell.requirement}: needs {cell.needs}, has {cell.has}" for cell in row.cells if cell.outcome != "fits"
        ]
        yield "; ".join([f"  {row.places}: {row.outcome.replace('_', ' ')}", *short])


def _chain(report: Report) -> Iterator[str]:
    if report.chain:
        yield f"Job {report.verdict.job}"
    for link in report.chain:
        yield f"{'  ' * min(link.depth, _DEEPEST_INDENT)}{link.relation} {link.job} ({link.state or 'not seen'})"


def _timeline(report: Report) -> Iterator[str]:
    if len(report.timeline) > 2:
        yield "Timeline"
        for moment in report.timeline:
            until = f" to {moment.until:%H:%M:%S}" if moment.until else ""
            yield f"  {moment.time}{until}  {moment.text}{f': {moment.hosts}' if moment.hosts else ''}"


def _host(host: HostEntry) -> Iterator[str]:
    name = host.name or "Unnamed host"
    yield (
        f"{name}: not read: {host.error}"
        if host.error
        else f"{name}: {say_count(len(host.processes), 'process', 'processes')}"
    )
    shown = [process for process in host.processes if process.job or process.role in ("work", "launcher")]
    yield from map(_process, shown[:_MOST_PROCESSES])
    if hidden := len(host.processes) - len(shown[:_MOST_PROCESSES]):
        yield f"  ({hidden:,} more not shown)"


def _process(process: ProcessEntry) -> str:
    time = "" if process.cpu_seconds is None else say_duration(process.cpu_seconds)
    branch = "  " * min(process.depth, _DEEPEST_INDENT)
    notes = ["parent inferred"] if process.ppid_inferred else []
    if process.balance is not None and len(process.threads) > 1:
        notes.append(f"{len(process.threads)} threads, balance {process.balance:.4g}")
    remark = f"  ({'; '.join(notes)})" if notes else ""
    return (
        f"  {process.pid or '':>8} {process.state or '':<4} {time:>11}  {branch}{(process.command or '')[:70]}{remark}"
    )


def _gaps(report: Report) -> Iterator[str]:
    for capture in report.captures:
        if capture.error and not any(host.error == capture.error for host in report.hosts):
            yield f"Not collected: {say_command(capture.name)[:60]}: {capture.error}"
        if capture.skipped:
            count = say_count(capture.lines_skipped, "line")
            yield f"Not read: {count} of {say_command(capture.name)[:60]}, from line {capture.skipped[0].line}"


def _next(report: Report) -> Iterator[str]:
    if report.next:
        yield "To learn more, add the output of:"
    for step in report.next:
        yield f"  {step.command}\n{_paragraph(step.why, 6)}"
