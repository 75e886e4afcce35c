"""The report document: stored once, rendered by every view. Keys may be added, with a default, but never changed."""

from collections.abc import Iterator
from datetime import datetime
from typing import Literal

import msgspec
from msgspec import Struct

from jobexplain.model.findings import Action, Cause, Confidence, Evidence, Finding, Step
from jobexplain.model.jobs import Phase, Share
from jobexplain.model.processes import Role

SCHEMA = 1

Outcome = Literal["fits", "not_now", "never", "not_checked"]


class CaptureEntry(Struct, frozen=True, kw_only=True):
    name: str
    host: str | None
    captured_at: datetime | None
    cluster_wide: bool = False
    error: str | None = None
    lines: int = 0
    lines_read: int = 0
    lines_skipped: int = 0  # look like output, but no reader took them
    skipped: tuple[Evidence, ...] = ()  # the first of those
    formats: tuple[str, ...] = ()


class Verdict(Struct, frozen=True, kw_only=True):
    cause: Cause
    scheduler: str | None
    job: str | None
    action: Action
    confidence: Confidence
    headline: str
    finding: int | None = None  # indexes `findings`


class JobEntry(Struct, frozen=True, kw_only=True):
    id: str | None
    scheduler: str | None
    state: str | None = None
    owner: str | None = None
    hosts: tuple[str, ...] = ()
    master_host: str | None = None
    name: str | None = None
    queue: str | None = None
    phase: Phase | None = None
    shares: tuple[Share, ...] = ()


class ThreadEntry(Struct, frozen=True, gc=False):
    tid: int | None
    cpu_seconds: float | None
    cpu_percent_now: float | None = None


class ProcessEntry(Struct, frozen=True, kw_only=True, gc=False):
    pid: int | None
    ppid: int | None
    ppid_inferred: bool
    user: str | None
    state: str | None
    job: str | None
    command: str | None
    cpu_seconds: float | None
    balance: float | None
    threads: tuple[ThreadEntry, ...]
    depth: int = 0
    role: Role = "work"
    cpu_percent: float | None = None  # present use where measured, else over its life
    memory: int | None = None
    main_thread_ambiguous: bool = False


class HostEntry(Struct, frozen=True, kw_only=True):
    name: str | None
    processes: tuple[ProcessEntry, ...]  # in forest order: each one follows its parent
    error: str | None = None  # why the host could not be read


class FitCell(Struct, frozen=True, kw_only=True):
    requirement: str
    outcome: Outcome
    needs: str
    has: str
    held_by: tuple[str, ...] = ()  # job IDs
    until: datetime | None = None


class FitRow(Struct, frozen=True, kw_only=True):
    places: str  # folded: "n[1-64]"
    count: int
    outcome: Outcome
    cells: tuple[FitCell, ...]


class FitTable(Struct, frozen=True, kw_only=True):
    job: str | None
    title: str  # "Partition batch"
    outcome: Outcome
    rows: tuple[FitRow, ...]
    places_left_out: int = 0


class ChainEntry(Struct, frozen=True, kw_only=True):
    """One job that the job in question hangs on. Each follows the job that links to it."""

    depth: int
    scheduler: str
    job: str
    relation: str
    state: str | None
    headline: str | None


class Moment(Struct, frozen=True, kw_only=True):
    time: datetime  # naive, on the cluster's clock
    until: datetime | None = None
    text: str
    hosts: str | None = None
    evidence: Evidence | None = None


class Report(Struct, frozen=True, kw_only=True):
    schema: int = SCHEMA
    created_at: datetime
    cluster: str | None
    captures: tuple[CaptureEntry, ...]
    verdict: Verdict
    findings: tuple[Finding, ...]  # the verdict's first, then the most serious
    next: tuple[Step, ...]
    jobs: tuple[JobEntry, ...]
    hosts: tuple[HostEntry, ...]  # the master first
    fit: tuple[FitTable, ...] = ()
    chain: tuple[ChainEntry, ...] = ()
    timeline: tuple[Moment, ...] = ()

    def to_json(self) -> bytes:
        return msgspec.json.encode(self)

    def json_pieces(self) -> Iterator[bytes]:
        """The same bytes as `to_json`, without holding them all at once."""
        return _pieces(self)

    @classmethod
    def from_json(cls, document: bytes | str) -> "Report":
        return msgspec.json.decode(document, type=cls)


def _pieces(value: object) -> Iterator[bytes]:
    if isinstance(value, Report | HostEntry):
        for index, (name, inner) in enumerate(msgspec.structs.asdict(value).items()):
            yield f'{"," if index else "{"}"{name}":'.encode()
            yield from _pieces(inner)
        yield b"}"
    elif isinstance(value, tuple) and value:
        size = 1 if isinstance(value[0], HostEntry) else 1000
        for start in range(0, len(value), size):
            yield b"," if start else b"["
            yield from _pieces(value[start]) if size == 1 else [msgspec.json.encode(value[start : start + size])[1:-1]]
        yield b"]"
    else:
        yield msgspec.json.encode(value)
