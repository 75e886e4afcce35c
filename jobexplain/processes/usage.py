"""How much CPU processes get and how much they ask for, in CPUs. The two differ where threads queue for one."""

from collections.abc import Iterable

from msgspec import Struct

from jobexplain.model.processes import Process, Thread


class Use(Struct, frozen=True, gc=False):
    now: float | None  # over a sampling window
    life: float | None

    @property
    def known(self) -> bool:
        return self.now is not None or self.life is not None

    @property
    def latest(self) -> float:
        return (self.life or 0) if self.now is None else self.now

    @property
    def higher(self) -> float:
        """Too low a use is judged by this, so that neither a pause nor a slow start raises an alarm."""
        return max(self.now or 0, self.life or 0)


def got(process: Process) -> Use:
    return _use(process, 0, 0)


def wanted(process: Process) -> Use:
    """A thread that is ready to run counts, whether or not the host had a CPU for it."""
    if not process.threads:
        return _use(process, 0, 0)
    queued_now = sum(thread.queued_percent_now or 0 for thread in process.threads)
    return _use(process, queued_now, sum(thread.queued_seconds or 0 for thread in process.threads))


def _use(process: Process, more_percent: float, more_seconds: float) -> Use:
    now, life = process.cpu_percent_now, process.cpu_percent
    if now is not None:
        now = (now + more_percent + (process.reaped_percent_now or 0)) / 100
    if (
        process.elapsed is not None
        and process.cpu_seconds is not None
        and (life is None or process.reaped_seconds is not None)
    ):
        return Use(now, (process.cpu_seconds + more_seconds + (process.reaped_seconds or 0)) / max(process.elapsed, 1))
    return Use(now, None if life is None else life / 100)


def total(uses: Iterable[Use]) -> Use:
    known = list(uses)
    now = [use.now for use in known if use.now is not None]
    life = [use.life for use in known if use.life is not None]
    return Use(sum(now) if now else None, sum(life) if life else None)


def work_of(thread: Thread) -> float | None:
    """For comparing the threads of one listing: its CPU time, or where there is none, its percentage."""
    return thread.cpu_percent if thread.cpu_seconds is None else thread.cpu_seconds


def runnable(thread: Thread) -> float:
    """The share of the time for which it ran or was ready to. Without a measure of queueing, its state decides."""
    if thread.queued_percent_now is None:
        return float((thread.state or "").startswith("R"))
    return min(((thread.cpu_percent_now or 0) + thread.queued_percent_now) / 100, 1)


def as_thread(process: Process) -> Thread:
    """Where a listing gives no threads, the process stands for one."""
    return Thread(
        line=process.line,
        tid=process.pid,
        state=process.state,
        cpu_percent=process.cpu_percent,
        cpu_percent_now=process.cpu_percent_now,
        processor=process.processor,
        allowed_cpus=process.allowed_cpus,
    )
