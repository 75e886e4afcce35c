"""One visit to a cluster: runs a collector's queries and keeps their output as captures."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Protocol

from jobexplain.model.capture import Capture
from jobexplain.model.errors import NoSuchJob
from jobexplain.remote.clusters import Cluster
from jobexplain.remote.connection import Connection, Result
from jobexplain.text.captures import make_capture


@dataclass(frozen=True)
class Query:
    command: str  # a shell command that only reads, with every outside value quoted; its first word picks the readers
    name: str | None = None  # stands for a long command in the report, and then picks the readers
    cluster_wide: bool = False  # the same for every job, so one answer serves many look-ups
    job: str | None = None
    optional: bool = False  # a failure is usual and says nothing, so it leaves no capture
    scrub: Callable[[str], str] | None = None  # takes out what must never be stored, such as a job's environment


class SharedAnswers(Protocol):
    def fetch(
        self, cluster: str, commands: Sequence[str], newer_than: datetime | None, ask: Callable[[], list[Capture]]
    ) -> list[Capture]:
        """Recent captures of these commands, or else those of `ask`, which one caller at a time runs."""


class Session:
    def __init__(
        self, cluster: Cluster, connection: Connection, user: str | None = None, shared: SharedAnswers | None = None
    ) -> None:
        self.cluster = cluster
        self.connection = connection
        self.captures: list[Capture] = []  # oldest first, as readers will take them
        self._user = user
        self._shared = shared

    def on_behalf_of(self, user: str) -> "Session":
        """The same connection, with captures of its own."""
        return Session(self.cluster, self.connection, user, self._shared)

    def admit(self, job_id: str, owner: str | None) -> str:
        """Give the owner back, or end the look-up when the job was not found or is not the asking user's."""
        if owner is None or self._user not in (None, owner):
            raise NoSuchJob(job_id, self.cluster.name)
        return owner

    def ask(self, *queries: Query) -> list[Capture]:
        """Run queries afresh, in one round trip. A failed one gives a capture with an `error`."""
        return self._keep(queries, self._run(queries))

    def ask_shared(
        self, *queries: Query, newer_than: datetime | None = None, beside: Sequence[Query] = ()
    ) -> list[Capture]:
        """Like `ask`, but another look-up's answers will do unless they predate `newer_than`, which has a zone.

        The queries `beside` are always run afresh, in the same round trip if there is one.
        """
        fresh: list[Capture] = []

        def ask() -> list[Capture]:
            captures = self._run([*beside, *queries])
            fresh[:] = captures[: len(beside)]
            return captures[len(beside) :]

        commands = [query.command for query in queries]
        shared = self._shared.fetch(self.cluster.name, commands, newer_than, ask) if self._shared else ask()
        self._keep(queries, shared)
        self._keep(beside, fresh or self._run(beside))
        return shared

    def _run(self, queries: Sequence[Query]) -> list[Capture]:
        results = self.connection.run([query.command for query in queries])
        return [capture_of(query, result) for query, result in zip(queries, results, strict=True)]

    def _keep(self, queries: Sequence[Query], captures: list[Capture]) -> list[Capture]:
        pairs = zip(queries, captures, strict=True)
        self.captures += [capture for query, capture in pairs if not (query.optional and capture.error)]
        return captures


def capture_of(query: Query, result: Result) -> Capture:
    return make_capture(
        query.name or query.command,
        query.scrub(result.output) if query.scrub else result.output,
        host=result.host,
        captured_at=result.started_at,
        live=True,
        cluster_wide=query.cluster_wide,
        job=query.job,
        error=result.error,
    )
