"""The processes whose threads can be compared."""

from dataclasses import dataclass

from jobexplain.model.report import ProcessEntry, Report


@dataclass(frozen=True)
class Threaded:
    host: int  # with `number`, where the process stands in the report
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


def worst_first(report: Report) -> list[Threaded]:
    """Uneven launchers and daemons are no fault, and other jobs are not the question, so those come last."""
    found = [
        Threaded(host, number, entry.name, process)
        for host, entry in enumerate(report.hosts)
        for number, process in enumerate(entry.processes)
        if process.threads
    ]
    comparable = (threaded for threaded in found if threaded.is_comparable)
    return sorted(comparable, key=lambda t: (not t.is_work, t.process.job != report.verdict.job, t.process.balance))
