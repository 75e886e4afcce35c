"""The processes whose CPU times can be compared."""

from collections.abc import Iterator
from dataclasses import dataclass

from jobexplain.model.report import ProcessEntry, Report


@dataclass(frozen=True)
class Placed:
    """A process and where it stands in the report."""

    host: int
    number: int
    host_name: str | None
    process: ProcessEntry

    @property
    def name(self) -> str:
        pid = f"process {self.number + 1}" if self.process.pid is None else f"PID {self.process.pid}"
        return f"{pid} on {self.host_name}" if self.host_name else pid

    @property
    def page(self) -> str:
        return f"process-{self.host}-{self.number}"

    @property
    def times(self) -> list[float]:
        return [thread.cpu_seconds for thread in self.process.threads if thread.cpu_seconds is not None]

    @property
    def mean(self) -> float:
        return sum(self.times) / len(self.times)

    @property
    def least(self) -> float:
        return min(self.times)

    @property
    def most(self) -> float:
        return max(self.times)

    @property
    def is_comparable(self) -> bool:
        return self.process.balance is not None and len(self.process.threads) > 1

    @property
    def is_work(self) -> bool:
        return self.process.role == "work"


def worst_first(report: Report) -> list[Placed]:
    """Uneven launchers and daemons are no fault, and other jobs are not the question, so those come last."""
    comparable = (placed for placed in _all(report) if placed.is_comparable)
    return sorted(comparable, key=lambda p: (not p.is_work, p.process.job != report.verdict.job, p.process.balance))


def uneven_ranks(report: Report) -> list[Placed]:
    """The working processes of a job whose ranks a rule found uneven."""
    finding = next((finding for finding in report.findings if finding.cause == "rank_imbalance"), None)
    if finding is None:
        return []
    work = (p for p in _all(report) if p.is_work and p.process.job == finding.job and p.process.cpu_seconds is not None)
    ranks = list(work)
    return ranks if any(rank.process.cpu_seconds for rank in ranks) else []


def _all(report: Report) -> Iterator[Placed]:
    for host, entry in enumerate(report.hosts):
        for number, process in enumerate(entry.processes):
            yield Placed(host, number, entry.name, process)
