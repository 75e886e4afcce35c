"""Facts about what runs on a host."""

from typing import Literal

from msgspec import Struct

from jobexplain.model.capture import Line
from jobexplain.model.fact import Fact

# What a process is there for. Only "work" is judged by its CPU use.
Role = Literal["kernel", "system", "viewer", "launcher", "work"]


class Thread(Struct, frozen=True, kw_only=True, gc=False):
    line: Line
    tid: int | None
    name: str | None = None
    state: str | None = None
    cpu_seconds: float | None = None
    cpu_percent: float | None = None
    cpu_percent_now: float | None = None
    processor: int | None = None
    allowed_cpus: str | None = None
    queued_seconds: float | None = None  # ready to run, but waiting for a CPU
    queued_percent_now: float | None = None


class Process(Struct, frozen=True, kw_only=True, gc=False):
    line: Line
    pid: int | None  # None in a pstree without -p
    command: str | None = None  # the arguments joined by single spaces, without forest art
    ppid: int | None = None
    drawn_depth: int | None = None  # the depth that forest art gives
    depth_lost: bool = False  # wrapping or squeezing took the art's indent, so `drawn_depth` is only the least
    user: str | None = None
    state: str | None = None  # as printed, flags included: "Ssl+"
    state_before: str | None = None  # at the start of the sampling window
    tty: str | None = None
    start: str | None = None  # as printed: "Nov11"
    elapsed: float | None = None
    cpu_seconds: float | None = None
    cpu_percent: float | None = None  # over its life, as ps gives it
    cpu_percent_now: float | None = None  # over a sampling window, as top and the probe give it
    reaped_seconds: float | None = None  # the CPU time of its children that have ended
    reaped_percent_now: float | None = None
    memory: int | None = None  # resident
    processor: int | None = None
    allowed_cpus: str | None = None  # "0-3,8"
    wait_channel: str | None = None
    scheduler: str | None = None  # with `job`: only where the listing says so, as a cgroup does
    job: str | None = None
    thread_count: int | None = None
    threads: tuple[Thread, ...] = ()
    main_thread_ambiguous: bool = False  # the main thread's row may hold the whole process's time


class Load(Struct, frozen=True, kw_only=True):
    """A host's own figures, as in top's summary."""

    line: Line
    cpus: int | None = None
    load_average: float | None = None
    runnable: int | None = None
    idle_percent: float | None = None
    io_wait_percent: float | None = None


class Listing(Fact, frozen=True, kw_only=True):
    """The processes of one host at one moment."""

    tool: Literal["ps", "top", "pstree", "maqao", "probe"]
    host: str | None
    processes: tuple[Process, ...]
    load: Load | None = None
    job: str | None = None  # the job that it was made for; it may list the owner's other processes too
    partial: bool = False  # filtered or elided, so an absent process proves nothing


class Search(Fact, frozen=True, kw_only=True):
    """One run of the probe: whose processes it looked for. It gives an empty listing its meaning."""

    host: str | None
    scheduler: str | None
    jobs: tuple[str, ...]
    blind: str | None = None  # why it cannot have seen them all
    held_cpus: int | None = None  # this and the next are the job's on this host, known when it ran inside the job
    held_gpus: int | None = None


class Gpu(Fact, frozen=True, kw_only=True):
    host: str | None
    index: int
    name: str | None = None
    busy_percent: float | None = None
    memory_used: int | None = None
    memory_total: int | None = None
    pids: tuple[int, ...] | None = None
    job: str | None = None  # the job that it is allocated to, where known
