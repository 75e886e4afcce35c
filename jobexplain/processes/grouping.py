"""Sorts the processes and GPUs of all hosts into workloads."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property

from jobexplain.model.hosts import short_name
from jobexplain.model.jobs import Job, Share
from jobexplain.model.processes import Gpu, Search
from jobexplain.model.snapshot import Snapshot, derived
from jobexplain.processes.forest import Forest, Node, forests
from jobexplain.processes.workload import Site, Workload, state_of

_MOST_CANDIDATES = 200
_STUCK = ("D", "Z", "T")


def workloads(snapshot: Snapshot) -> list[Workload]:
    """All of a paste's; live, those of the jobs to explain, and what the probe found outside any job."""
    found = _all_workloads(snapshot)
    if not snapshot.live or not found:
        return found
    subjects = {id(job) for job in snapshot.subjects(Job)}
    return [workload for workload in found if workload.job is None or id(workload.job) in subjects]


@derived
def anything_busy(snapshot: Snapshot) -> bool:
    """Then a paste is about that, and not about what sleeps beside it."""
    return any(workload.busy for workload in _all_workloads(snapshot))


@derived
def anything_stirs(snapshot: Snapshot) -> bool:
    """Whether any work is above idle, if not busy."""
    sites = (site for workload in _all_workloads(snapshot) for site in workload.sites)
    return anything_busy(snapshot) or any(
        site.uses[node].latest >= site.limits.idle_share for site in sites for node in site.work
    )


@derived
def _all_workloads(snapshot: Snapshot) -> list[Workload]:
    grouping = _Grouping(snapshot)
    for forest in forests(snapshot):
        grouping.add_forest(forest)
    for search in snapshot.all(Search):
        grouping.add_search(search)
    for host, gpus in _busiest_readings(snapshot.all(Gpu)).items():
        grouping.add_gpus(host, gpus)
    return list(grouping.workloads.values())


def _busiest_readings(readings: Sequence[Gpu]) -> dict[str | None, list[Gpu]]:
    """Of several readings of one GPU the busiest counts, since each covers a second at most."""
    by_host: dict[str | None, dict[int, Gpu]] = defaultdict(dict)
    for gpu in readings:
        known = by_host[short_name(gpu.host)]
        if gpu.index not in known or (gpu.busy_percent or 0) >= (known[gpu.index].busy_percent or 0):
            known[gpu.index] = gpu
    return {host: list(gpus.values()) for host, gpus in by_host.items()}


def _is_active(node: Node) -> bool:
    return state_of(node) == "R" or bool(node.process.cpu_percent_now or node.process.cpu_percent)


def _is_subject(node: Node, bare: bool, quiet: bool) -> bool:
    """With no work listed, a paste is about whatever is stuck in it. Beside sleeping work, so is a `cat` that hangs."""
    return state_of(node) in _STUCK if bare else quiet and node.role == "viewer" and state_of(node) == "D"


class _Grouping:
    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        self.workloads: dict[tuple[str | None, ...], Workload] = {}
        self._sites: dict[str | None, dict[Workload, list[Site]]] = defaultdict(dict)  # by host
        self._forests: dict[str | None, Forest] = {}
        self._probed: set[str | None] = set()
        self._shares: dict[int, dict[str | None, list[Share]]] = {}

    def add_forest(self, forest: Forest) -> None:
        self._forests[short_name(forest.host)] = forest
        groups: dict[tuple[str | None, str | None, str | None], list[Node]] = defaultdict(list)
        bare = not any(node.role == "work" for node in forest.nodes)
        quiet = not any(node.role == "work" and _is_active(node) for node in forest.nodes)
        for node in forest.nodes:
            if (node.role in ("work", "launcher") or _is_subject(node, bare, quiet)) and not node.gone:
                groups[node.scheduler, node.job, None if node.job else node.process.user].append(node)
        names_jobs = any(job_id for _, job_id, _ in groups)
        of_jobs: list[Site] = []
        of_users: dict[str | None, Site] = {}
        for (scheduler, job_id, user), nodes in groups.items():
            if job_id:
                workload = self._of_job(scheduler, job_id)
            else:
                workload = self._of_user(user, None if names_jobs else self._only_job(forest.host, user))
            sites = self._sites[short_name(forest.host)].get(workload, [])
            begun = sites and sites[-1].listings is forest.listings
            site = sites[-1] if begun else self._new_site(workload, forest.host, forest)
            site.nodes += nodes
            if job_id:
                of_jobs.append(site)
            elif user:
                of_users[user] = site
        for site in of_jobs:
            owner = next((node.process.user for node in site.nodes if node.process.user != "root"), None)
            site.unclaimed = of_users.get(owner)

    def add_search(self, search: Search) -> None:
        host = short_name(search.host)
        self._probed.add(host)
        for job_id in search.jobs:
            workload = self._of_job(search.scheduler, job_id)
            if workload not in self._sites[host]:
                # One run looks for all parts of an array or a heterogeneous job, and not all are on this host.
                if len(search.jobs) > 1 and not (workload.job and host in self._shares_of(workload.job)):
                    continue
                self._new_site(workload, search.host, self._forests.get(host))
            site = self._sites[host][workload][-1]
            site.search = search
            site.cpus, site.gpu_count = site.cpus or search.held_cpus, site.gpu_count or search.held_gpus

    def add_gpus(self, host: str | None, gpus: list[Gpu]) -> None:
        if host not in self._sites and len(self._sites) == 1 and (host is None or None in self._sites):
            host = next(iter(self._sites))  # only one of the two outputs names the host
        sites = [(workload, site) for workload, sites in self._sites[host].items() for site in sites]
        on_gpus = {pid for gpu in gpus for pid in gpu.pids or ()}
        users = [site for _, site in sites if any(node.process.pid in on_gpus for node in site.nodes)]
        holders = [site for _, site in sites if site.gpu_count]
        for site in holders:
            site.gpus = gpus
        if host in self._probed or len(users) > 1:
            for site in (site for site in users if not site.gpu_count):
                pids = {node.process.pid for node in site.nodes}
                site.gpus = [gpu for gpu in gpus if pids.intersection(gpu.pids or ())]
        elif not holders:
            self._viewer_of_gpus(gpus, users or [site for _, site in sites]).gpus = gpus

    def _viewer_of_gpus(self, gpus: list[Gpu], candidates: list[Site]) -> Site:
        """Whoever pastes nvidia-smi most likely asks about the GPUs that it shows."""
        if candidates:
            return max(candidates, key=lambda site: sum(node.process.cpu_seconds or 0 for node in site.nodes))
        job = self._only_job(gpus[0].host, None)
        return self._new_site(self._of_user(None, job if job and job.gpus != 0 else None), gpus[0].host, None)

    def _new_site(self, workload: Workload, host: str | None, forest: Forest | None) -> Site:
        site = Site(host, self.snapshot.thresholds, listings=forest.listings if forest else [])
        if job := workload.job:
            shares = self._shares_of(job)
            alone = len(shares) == 1 and (host is None or short_name(host) in shares)
            here = next(iter(shares.values())) if alone else shares.get(short_name(host), [])
            site.cpus = _sum(share.cpus for share in here) or (job.cpus if alone else None)
            site.memory = _sum(share.memory for share in here) or (job.memory if alone else None)
            site.gpu_count = _sum(share.gpus for share in here) or (job.gpus if alone else None)
        workload.sites.append(site)
        self._sites[short_name(host)].setdefault(workload, []).append(site)
        return site

    def _of_job(self, scheduler: str | None, job_id: str) -> Workload:
        job = self._by_name.get((scheduler, job_id)) or self._by_name.get((scheduler, job_id.partition(".")[0]))
        job_id = job.id if job and job.id else job_id
        return self.workloads.setdefault((scheduler, job_id), Workload(self.snapshot, scheduler, job_id, job))

    def _of_user(self, user: str | None, job: Job | None) -> Workload:
        if job:
            return self.workloads.setdefault(
                (job.scheduler, job.id), Workload(self.snapshot, job.scheduler, job.id, job)
            )
        return self.workloads.setdefault((user,), Workload(self.snapshot))

    def _only_job(self, host: str | None, user: str | None) -> Job | None:
        """In a paste, the one running job to which processes that name none can belong."""
        jobs = [] if self.snapshot.live else self._running_on.get(short_name(host), [])
        if len(jobs) > _MOST_CANDIDATES:
            return None
        fitting = [job for job in jobs if not user or not job.owner or job.owner.startswith(user.rstrip("+"))]
        return fitting[0] if len(fitting) == 1 else None

    def _shares_of(self, job: Job) -> dict[str | None, list[Share]]:
        if id(job) not in self._shares:
            shares: dict[str | None, list[Share]] = {short_name(host): [] for host in job.hosts or ()}
            for share in job.shares or ():
                shares.setdefault(short_name(share.host), []).append(share)
            self._shares[id(job)] = shares
        return self._shares[id(job)]

    @cached_property
    def _by_name(self) -> dict[tuple[str | None, str | None], Job]:
        """A raw number comes first: an array's own ID is also the raw number of its last task."""
        jobs = self.snapshot.all(Job)
        by_id: dict[tuple[str | None, str | None], Job] = {(job.scheduler, job.id): job for job in jobs}
        return by_id | {(job.scheduler, job.raw_id): job for job in jobs if job.raw_id and job.phase != "waiting"}

    @cached_property
    def _running_on(self) -> dict[str | None, list[Job]]:
        jobs: dict[str | None, list[Job]] = defaultdict(list)
        for job in self.snapshot.all(Job):
            for host in {None, *map(short_name, job.hosts or ())} if job.phase == "running" else ():
                jobs[host].append(job)
        return jobs


def _sum(amounts: Iterable[int | None]) -> int:
    return sum(amount or 0 for amount in amounts)
