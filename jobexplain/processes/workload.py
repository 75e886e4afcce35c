"""What the process rules judge: the processes of one job, or of one user where no job is known."""

from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property

from jobexplain.model.hosts import short_name
from jobexplain.model.jobs import Job
from jobexplain.model.processes import Gpu, Listing, Load, Search, Thread
from jobexplain.model.snapshot import Snapshot
from jobexplain.model.thresholds import Thresholds
from jobexplain.processes.forest import Node
from jobexplain.processes.programs import program_of
from jobexplain.processes.runners import runner_of
from jobexplain.processes.usage import Use, as_thread, got, runnable, total, wanted

_HIGH_IO_WAIT_PERCENT = 10
_STARTING_SECONDS = 120
SHORTEST_PROFILE_SECONDS = 2  # a profile covers the whole run, so no start can mislead
_CUDA_THREADS = ("cuda", "pt_autograd", "NCCL")


def state_of(node: Node) -> str:
    """The state's letter. A process whose main thread has ended while others are counted is not a zombie."""
    state = node.process.state or ""
    if state[:1] == "Z" and (node.process.thread_count or 1) > 1:
        return "S"
    return state[:1]


def _is_sleep(node: Node) -> bool:
    return "sleep" in (node.process.command or "") and program_of(node.process) == "sleep"


@dataclass(eq=False)
class Site:
    """A workload's part of one host."""

    host: str | None
    limits: Thresholds
    nodes: list[Node] = field(default_factory=list)
    listings: list[Listing] = field(default_factory=list)
    search: Search | None = None
    cpus: int | None = None  # this and the next two are what the job holds here
    memory: int | None = None
    gpu_count: int | None = None
    gpus: list[Gpu] = field(default_factory=list)  # those that are, or may be, the workload's
    unclaimed: "Site | None" = None  # the owner's processes here that the listing ties to no job

    @cached_property
    def _by_state(self) -> dict[str, list[Node]]:
        nodes = defaultdict(list)
        for node in self.nodes:
            nodes[state_of(node)].append(node)
        return nodes

    def in_state(self, letters: str) -> list[Node]:
        return [node for letter in letters for node in self._by_state.get(letter, ())]

    @cached_property
    def work(self) -> list[Node]:
        """The live processes that are there to compute."""
        dead = set(self.in_state("Z"))
        return [node for node in self.nodes if node.role == "work" and node not in dead]

    @cached_property
    def threaded(self) -> list[Node]:
        """The work whose threads are listed."""
        return [node for node in self.work if node.process.threads]

    @cached_property
    def workers(self) -> dict[Node, str]:
        """Each worker of a task runner, with the runner's name."""
        return {node: runner for node in self.work if (runner := runner_of(node.process.command))}

    @cached_property
    def programs(self) -> list[Node]:
        return [node for node in self.work if not _is_sleep(node)]

    @cached_property
    def uses(self) -> dict[Node, Use]:
        """What each process asks for. A launcher counts too: a script's short commands add to its time."""
        return {node: wanted(node.process) for node in self.nodes}

    @cached_property
    def wanted(self) -> Use:
        return total(self.uses.values())

    @cached_property
    def got(self) -> Use:
        return total(got(node.process) for node in self.nodes) if self.threaded else self.wanted

    @cached_property
    def busy(self) -> list[Node]:
        """ps gives a dead or stopped process the average of its life, so its state is looked at too."""
        halted, least = set(self.in_state("ZTt")), self.limits.busy_share
        measured = [node for node, use in self.uses.items() if use.latest >= least and node not in halted]
        return measured or list(filter(self._is_seen_running, self.in_state("R")))

    def _is_seen_running(self, node: Node) -> bool:
        """All that a listing with no %CPU can show of work."""
        worked = (node.process.cpu_seconds or 0) >= self.limits.young_seconds
        return worked and node.role == "work" and not self.uses[node].known

    @cached_property
    def ready(self) -> list[tuple[Node, Thread]]:
        """The threads that run or wait for a CPU."""
        listed = ((node, thread) for node in self.threaded for thread in node.process.threads)
        plain = (node for node in self.in_state("R") if node.role == "work" and not node.process.threads)
        return [
            *((node, thread) for node, thread in listed if runnable(thread) >= self.limits.busy_share),
            *((node, as_thread(node.process)) for node in plain),
        ]

    @cached_property
    def idle_now(self) -> bool:
        measured = all(self.uses[node].known for node in self.work) and (self.wanted.known or not self.nodes)
        return measured and all(use.latest < self.limits.idle_share for use in self.uses.values())

    @cached_property
    def idle(self) -> bool:
        return self.idle_now and all(use.higher < self.limits.idle_share for use in self.uses.values())

    @cached_property
    def load(self) -> Load | None:
        return next((listing.load for listing in reversed(self.listings) if listing.load), None)

    @property
    def waits_for_io(self) -> bool:
        return self.load is not None and (self.load.io_wait_percent or 0) >= _HIGH_IO_WAIT_PERCENT

    @property
    def capacity(self) -> int | None:
        return self.load.cpus if self.load else None

    @cached_property
    def whole(self) -> bool:
        """Whether a busy process of the workload would have been listed as its own."""
        if self.search:
            return self.search.blind is None
        if self.may_own_more:
            return False
        if any(not listing.partial or self._reaches_the_idle(listing) for listing in self.listings):
            return True
        return any(node.job and node.parent and node.parent.role == "launcher" for node in self.work)

    @property
    def may_own_more(self) -> bool:
        return bool(self.unclaimed and self.unclaimed.busy)

    def _reaches_the_idle(self, listing: Listing) -> bool:
        """top puts the busiest first."""
        if listing.tool != "top" or not listing.processes:
            return False
        return got(listing.processes[-1]).latest < self.limits.idle_share

    @cached_property
    def profiled(self) -> bool:
        """Whether the times come from a profiler's run, which has no present."""
        return any(listing.tool == "maqao" for listing in self.listings)

    def gpu_is_idle(self, gpu: Gpu) -> bool:
        return gpu.busy_percent is not None and gpu.busy_percent < 100 * self.limits.idle_share


@dataclass(eq=False)
class Workload:
    snapshot: Snapshot
    scheduler: str | None = None
    job_id: str | None = None
    job: Job | None = None
    sites: list[Site] = field(default_factory=list)

    @property
    def limits(self) -> Thresholds:
        return self.snapshot.thresholds

    @property
    def is_job(self) -> bool:
        return self.job is not None or self.job_id is not None

    @cached_property
    def work(self) -> list[Node]:
        return [node for site in self.sites for node in site.work]

    @cached_property
    def programs(self) -> list[Node]:
        """The work, without `sleep`."""
        return [node for site in self.sites for node in site.programs]

    @property
    def has_workers(self) -> bool:
        """Then the rules for task runners say whether it is idle."""
        return any(site.workers for site in self.sites)

    @cached_property
    def busy(self) -> list[Node]:
        return [node for site in self.sites for node in site.busy]

    @cached_property
    def age(self) -> float | None:
        """For how long its programs have run: a new step of an old job needs time to start, too."""
        ages = [node.process.elapsed for node in self.programs if node.process.elapsed is not None]
        return max(ages) if ages else self.held_for

    @cached_property
    def held_for(self) -> float | None:
        ages = [node.process.elapsed for site in self.sites for node in site.nodes]
        return max((age for age in (*ages, self.job.elapsed if self.job else None) if age is not None), default=None)

    @property
    def young(self) -> bool:
        return self.age is not None and self.age < self.limits.young_seconds

    @property
    def running(self) -> bool:
        return self.job is None or self.job.phase in (None, "running")

    @cached_property
    def unlisted_hosts(self) -> list[str]:
        """The job's hosts of which no listing was given."""
        hosts = (self.job and self.job.hosts) or ()
        listed = {short_name(site.host) for site in self.sites if site.listings}
        return [] if None in listed and len(hosts) == 1 else [host for host in hosts if short_name(host) not in listed]

    @cached_property
    def cpus(self) -> int | None:
        """What the job holds on the listed hosts."""
        if all(site.cpus for site in self.sites):
            return sum(site.cpus or 0 for site in self.sites) or None
        return self.job.cpus if self.job and self.job.hosts and not self.unlisted_hosts else None

    @cached_property
    def has_gpus(self) -> bool:
        return bool(self.job and self.job.gpus) or any(site.gpu_count or site.gpus for site in self.sites)

    @cached_property
    def uses_gpus(self) -> bool:
        """Also where only its threads' names give that away."""
        if self.has_gpus:
            return True
        threads = (thread for site in self.sites for node in site.threaded for thread in node.process.threads)
        return any(thread.name and thread.name.startswith(_CUDA_THREADS) for thread in threads)

    @property
    def starting(self) -> bool:
        """Past the age at which it is judged, but perhaps still loading."""
        return self.age is not None and self.age < _STARTING_SECONDS

    def wastes(self, held: int, use: Use) -> bool:
        return use.higher < held * self.limits.low_cpu_share and held - use.higher >= 1

    @property
    def judged_by_cpu(self) -> bool:
        """Whether its use of the CPU says anything yet. A GPU job may rightly leave its CPUs waiting."""
        return self.running and not self.young and not self.uses_gpus
