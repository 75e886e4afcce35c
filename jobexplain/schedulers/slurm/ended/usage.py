"""What a job used of what it asked for, and what to ask for next time."""

import math
from dataclasses import dataclass

from jobexplain.model.capture import Line
from jobexplain.model.findings import Fix
from jobexplain.model.snapshot import Snapshot
from jobexplain.schedulers.slurm.history import JobStep, steps_of
from jobexplain.schedulers.slurm.jobs import SlurmJob
from jobexplain.text.phrases import say_count, say_duration, say_share, say_size

_MIB, _GIB = 1 << 20, 1 << 30
_HEADROOM = 1.25
_WORTH_LOWERING = 0.5


@dataclass(frozen=True)
class Usage:
    """Memory is for one node, as `--mem` is."""

    job: SlurmJob
    cpu_seconds: float | None
    peak: float | None
    memory: float | None
    lines: tuple[Line, ...]

    @property
    def cpu_share(self) -> float | None:
        held = (self.job.cpus or 0) * (self.job.elapsed or 0)
        return self.cpu_seconds / held if held and self.cpu_seconds is not None else None

    @property
    def memory_share(self) -> float | None:
        return self.peak / self.memory if self.peak and self.memory else None

    @property
    def time_share(self) -> float | None:
        limit, elapsed = self.job.time_limit, self.job.elapsed
        return elapsed / limit if elapsed is not None and limit and limit < math.inf else None

    def arithmetic(self) -> str:
        job, parts = self.job, []
        if (share := self.cpu_share) is not None:
            held = f"{say_count(job.cpus or 0, 'CPU')} × {say_duration(job.elapsed or 0)}"
            parts.append(f"CPU efficiency: {say_duration(self.cpu_seconds or 0)} of {held} = {say_share(share)}.")
        if share := self.memory_share:
            each = " for each node" if (job.nodes or 1) > 1 else ""
            sizes = f"{say_size(self.peak or 0)} of {say_size(self.memory or 0)}"
            parts.append(f"Memory efficiency: a peak of {sizes}{each} = {say_share(share)}.")
        if (share := self.time_share) is not None and share < 1 and (job.elapsed or job.hosts):
            times = f"{say_duration(job.elapsed or 0)} of {say_duration(job.time_limit or 0)}"
            parts.append(f"Time efficiency: {times} = {say_share(share)}.")
        return " ".join(parts)

    def savings(self) -> tuple[Fix, ...]:
        """For a run that was whole. A smaller request starts sooner and costs less."""
        lines = []
        if self.peak and (self.memory_share or 1) < _WORTH_LOWERING and (self.memory or 0) > _GIB:
            lines.append(memory_line(max(self.peak * _HEADROOM, _GIB / 2)))
        if self.job.elapsed and (self.time_share or 1) < _WORTH_LOWERING and (self.job.time_limit or 0) > 600:
            lines.append(time_line(max(self.job.elapsed * _HEADROOM, 600)))
        text = "Ask for what it used and a quarter more, so that it starts sooner. A larger input may then not fit."
        return (Fix("user", text, "\n".join(lines)),) if lines else ()


def usage_of(snapshot: Snapshot, job: SlurmJob) -> Usage:
    steps = steps_of(snapshot, job)
    nodes = job.nodes or len(job.hosts or ()) or 1
    largest = max((step for step in steps if step.max_rss), key=_peak_on_a_node, default=None)
    timed = [step.cpu_seconds for step in steps if step.cpu_seconds]
    return Usage(
        job,
        cpu_seconds=(sum(timed) or None) if job.cpu_seconds is None else job.cpu_seconds,
        peak=job.max_rss / nodes if job.max_rss else _peak_on_a_node(largest) if largest else None,
        memory=job.memory / nodes if job.memory else job.memory_per_node,
        lines=(
            *(job.at(field) for field in ("elapsed", "time_limit", "cpu_seconds", "max_rss", "memory")),
            *([largest.line] if largest else []),
        ),
    )


def _peak_on_a_node(step: JobStep) -> float:
    """At most this, since MaxRSS is of the largest task."""
    return (step.max_rss or 0) * math.ceil((step.tasks or 1) / (step.nodes or 1))


def memory_line(size: float) -> str:
    return f"#SBATCH --mem={math.ceil(size / _GIB)}G" if size > 4 * _GIB else f"#SBATCH --mem={math.ceil(size / _MIB)}M"


def time_line(seconds: float) -> str:
    hours, minutes = divmod(math.ceil(seconds / 60), 60)
    days = f"{hours // 24}-" if hours >= 24 else ""
    return f"#SBATCH --time={days}{hours % 24:02}:{minutes:02}:00"
