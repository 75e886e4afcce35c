"""What the scheduler's own remarks say of a waiting job, for when the cluster's state is not at hand."""

from collections.abc import Callable, Iterator

from msgspec import Struct

from jobexplain.model.capture import Line
from jobexplain.model.findings import Action, Cause, Confidence, Fix, Step
from jobexplain.model.snapshot import Snapshot
from jobexplain.schedulers.gridengine.amounts import parse_amount
from jobexplain.schedulers.gridengine.cluster import Host, QuotaUse
from jobexplain.schedulers.gridengine.fit.settings import any_of, is_instance
from jobexplain.schedulers.gridengine.fit.want import ONE_SLOT, SLOTS, Need, want_of
from jobexplain.schedulers.gridengine.jobs import GridJob
from jobexplain.schedulers.gridengine.lookup import remarks_of, said
from jobexplain.schedulers.gridengine.names import host_of, queue_of
from jobexplain.schedulers.gridengine.remarks import Kind, Remark
from jobexplain.schedulers.gridengine.rules.subjects import QUEUES_STEP, argument
from jobexplain.text.nodesets import fold
from jobexplain.text.phrases import say_count, say_list, say_quotation, say_size

_FAR_SHORT = 8  # a request this many times the best offer is more likely too large than early
_PHYSICAL_MEMORY = ("h_vmem", "mem_free", "m_mem_free", "virtual_free", "mem_total", "h_rss", "h_data")


class Reading(Struct, frozen=True, kw_only=True):
    cause: Cause
    says: str  # follows the job's name
    detail: str
    lines: list[Line]
    confidence: Confidence = "likely"
    action: Action = "wait"
    root: str | None = None
    fixes: tuple[Fix, ...] = ()
    next: tuple[Step, ...] = (QUEUES_STEP,)


class _Said:
    """A job's remarks, without those on queue instances that it would not use anyway."""

    def __init__(self, snapshot: Snapshot, job: GridJob) -> None:
        self.snapshot, self.job, self.want = snapshot, job, want_of(snapshot, job)
        ruled_out = said(snapshot, job, "unsuitable", "forbidden", "not asked for")
        self._ruled_out = {remark.place for remark in ruled_out}

    def __call__(self, *kinds: Kind) -> list[Remark]:
        remarks = said(self.snapshot, self.job, *kinds)
        return [r for r in remarks if r.kind not in ("full", "down", "overloaded") or self._of_use(r.place or "")]

    def _of_use(self, place: str) -> bool:
        hosts = [f"*@{need.text}" for need in self.want.needs if need.resource == "hostname"]
        asked = (
            any_of(is_instance(self.snapshot, one, place) for one in some) for some in (self.want.queues, hosts) if some
        )
        return False not in asked and self._ruled_out.isdisjoint({queue_of(place), host_of(place)})

    def need(self, resource: str | None) -> Need | None:
        return next((need for need in (ONE_SLOT, *self.want.needs) if need.resource == resource), None)


def readings(snapshot: Snapshot, job: GridJob) -> Iterator[Reading]:
    """The most telling first."""
    remarks = _Said(snapshot, job)
    ways: tuple[Callable[[_Said], Reading | None], ...] = (
        _quota,
        _beyond_every_host,
        _fails_when_empty,
        _reserved,
        _short,
        _full,
        _pe_too_small,
        _out_of_service,
        _ruled_out,
    )
    return filter(None, (way(remarks) for way in ways))


def _where(remarks: list[Remark]) -> str:
    places = [remark.place for remark in remarks if remark.place]
    hosts = fold(host_of(place) for place in places if "@" in place)
    names = say_list(queue_of(place) for place in places)
    return f"queue {names} on {hosts}" if hosts and all("@" in place for place in places) and len(hosts) < 60 else names


def _lines(remarks: list[Remark]) -> list[Line]:
    return [remark.line for remark in remarks[:4]]


def _quota(said: _Said) -> Reading | None:
    if not (remarks := said("quota")):
        return None
    name = remarks[0].name
    uses = [use for use in said.snapshot.all(QuotaUse) if use.rule == name and use.used]
    use = max(uses, key=lambda use: (parse_amount(use.used) or 0) / (parse_amount(use.limit) or 1), default=None)
    figures = f", with {use.used} of {use.limit} {use.resource} in use" if use else ""
    return Reading(
        cause="limit",
        says=f"waits because it would exceed quota rule {name}{figures}",
        detail="It starts when jobs that count against that rule end, unless it is over the rule all by itself.",
        lines=[*_lines(remarks), *([use.line] if use else [])],
        root=f"quota rule {name}",
        next=() if use else (Step("qquota; qconf -srqs", "They show the rule, and how much of it you use."),),
    )


def _beyond_every_host(said: _Said) -> Reading | None:
    largest = max((host for host in said.snapshot.all(Host) if host.memory), key=lambda h: h.memory or 0, default=None)
    need = next(filter(None, map(said.need, _PHYSICAL_MEMORY)), None)
    if not (largest and largest.memory and need and need.amount and need.amount > largest.memory):
        return None
    return Reading(
        cause="request_unsatisfiable",
        says=f"can never start: it asks for {need.say(need.amount)} of {need.resource}, but the largest host, "
        f"{largest.name}, has {say_size(largest.memory)} of memory",
        detail="Waiting does not help, if this output lists all the hosts.",
        lines=[*_lines(said("offer")), largest.line],
        action="user",
        root=need.resource,
        fixes=(_ask_for_less(said.job),),
    )


def _fails_when_empty(said: _Said) -> Reading | None:
    if not remarks_of(said.snapshot, said.job).fails_when_empty or said("down"):
        return None
    remarks = said("offer", "pe slots", "unsuitable", "forbidden", "no queue")
    return _never(said, remarks, "certain", "`-w v` tests a request against an empty cluster, and it found no queue.")


def _reserved(said: _Said) -> Reading | None:
    if not (remarks := said("reservation")):
        return None
    return Reading(
        cause="reservation",
        says=f"waits because {_where(remarks) or 'what it needs'} is reserved for a time that it might run into",
        detail="An advance reservation or a larger job has booked it. A job that is sure to end before then may start.",
        lines=_lines(remarks),
        fixes=(Fix("user", "Ask for a shorter `h_rt` with `qalter -l`. The job is killed if it runs longer."),),
        root="reservation",
        next=(Step("qrstat -u '*'", "It lists the advance reservations."),),
    )


def _short(said: _Said) -> Reading | None:
    """A consumable or a load value falls short. The remark is the same whether that will pass or not."""
    remarks = [
        remark
        for remark in said("offer")
        if (remark.source or "")[1:] in "cl" and parse_amount(remark.value) is not None
    ]
    remarks = [remark for remark in remarks if remark.name == remarks[0].name]
    if not remarks:
        return None
    best = max(remarks, key=lambda remark: parse_amount(remark.value) or 0)
    need, offered = said.need(best.name), parse_amount(best.value) or 0
    asked = f"{need.say(need.amount)} of {best.name}" if need and need.amount and best.name != SLOTS else best.name
    has = need.say(offered) if need else best.value
    if (best.source or "").startswith("g"):
        says = f"waits for {asked}, of which the whole cluster has {has} free"
        detail = "Such a resource is usually a licence. It comes free when the jobs that hold it end."
        return Reading(cause="license", says=says, detail=detail, lines=_lines(remarks), root=f"licence {best.name}")
    too_large = bool(need and need.amount and 0 < offered * _FAR_SHORT < need.amount) and not said("full")
    return Reading(
        cause="request_unsatisfiable" if too_large else "resources_busy",
        says=f"waits for {asked}, but no host {f'offers more than {has}' if offered else 'has any free'}"
        + (", so it may never start" if too_large else " at present"),
        detail="Grid Engine says the same whether running jobs hold the rest or no host is large enough. "
        "Only the hosts' capacity tells whether waiting helps.",
        lines=_lines([best, *remarks]),
        confidence="likely" if best.name == SLOTS or said("full") else "possible",
        action="user" if too_large else "wait",
        root=best.name,
        fixes=(_ask_for_less(said.job),),
    )


def _full(said: _Said) -> Reading | None:
    if not (remarks := said("full")):
        return None
    slots, closed = said.want.fewest_slots() or 1, said("down", "overloaded")
    return Reading(
        cause="resources_busy",
        says=f"waits for {say_count(slots, 'free slot')}, and {_where(remarks)} is full",
        detail="It starts when running jobs end, if its request fits those hosts. The remarks do not show that."
        + (f" Also, {_where(closed)} takes no jobs now." if closed else ""),
        lines=[*_lines([*said("pe slots"), *remarks]), *_lines(closed)],
        root=f"slots in queue {say_list(queue_of(remark.place or '') for remark in remarks)}",
    )


def _pe_too_small(said: _Said) -> Reading | None:
    remarks = said("pe slots")
    if not remarks or (remarks[0].value == "0" and said("down", "overloaded", "forbidden")):
        return None
    if remarks[0].value == "0" and not said("offer") and any("pe list" in one.text for one in said("unsuitable")):
        return None  # no queue has that environment
    slots = said.want.fewest_slots() or 1
    asks = f"the {slots:,} that it asks for" if slots > 1 else "what it asks for"
    return Reading(
        cause="request_unsatisfiable",
        says=f"waits because parallel environment {remarks[0].name} offers only {remarks[0].value} slots, "
        f"short of {asks}",
        detail="No queue is said to be full, so the request may be too large: for the cluster, for one host if the "
        "allocation rule is `$pe_slots`, or in memory, which counts for each slot. "
        "Partly used hosts give the same remark.",
        lines=_lines(remarks),
        confidence="possible",
        action="user",
        root=f"parallel environment {remarks[0].name}",
        fixes=(_ask_for_less(said.job),),
        next=(
            Step(f"qconf -sp {argument(remarks[0].name)}", "It shows the slot cap and allocation rule."),
            QUEUES_STEP,
        ),
    )


def _out_of_service(said: _Said) -> Reading | None:
    if not (remarks := said("down", "overloaded")):
        return None
    states = say_list(
        (remark.value or "down" if remark.kind == "down" else "overloaded" for remark in remarks), last="or"
    )
    passes = any(remark.kind == "overloaded" for remark in remarks)
    load = next((f" The load is {say_quotation(r.value.strip())}." for r in said("overloaded") if r.value), "")
    return Reading(
        cause="nodes_unavailable",
        says=f"waits because {_where(remarks)} is {states}",
        detail=f"An overload passes by itself.{load}"
        if passes
        else "A host that is down or disabled needs an administrator.",
        lines=_lines(remarks),
        confidence="possible" if said("offer", "unsuitable", "forbidden") else "likely",
        action="wait" if passes else "admin",
        root=_where(remarks),
    )


def _ruled_out(said: _Said) -> Reading | None:
    remarks = said("offer", "unsuitable") or said("forbidden")
    return _never(said, remarks, "likely", "Each queue that the scheduler tried is ruled out.") if remarks else None


def _never(said: _Said, remarks: list[Remark], confidence: Confidence, detail: str) -> Reading:
    first = remarks[0]
    forbidden = first.kind == "forbidden"
    asked = ",".join(f"{need.resource}={need.text}" for need in said.want.needs if not need.by_default)
    if forbidden:
        says = f"you may not use {_where(remarks)}"
    elif first.kind == "offer":
        says = (
            f"it asks for {asked or 'more'}, but {first.place or 'the cluster'} offers only {first.name}={first.value}"
        )
    elif first.value == "of cluster queue" or first.kind == "no queue":
        says = (
            f"{f'queue {first.place} does not allow' if first.place else 'no queue allows'} its request {asked}".strip()
        )
    else:
        says = f"Grid Engine says `{first.text.replace('`', '')}`"
    return Reading(
        cause="not_permitted" if forbidden else "request_unsatisfiable",
        says=f"cannot start as it is: {says}",
        detail=f"{detail} Waiting does not help.",
        lines=_lines(remarks),
        confidence=confidence,
        action="user",
        root=first.name or first.place,
        fixes=(Fix("user", "Choose another queue, or ask for access.") if forbidden else _ask_for_less(said.job),),
    )


def _ask_for_less(job: GridJob) -> Fix:
    text = "Delete the job and submit it with a smaller request, or change it with `qalter -l` or `qalter -pe`."
    return Fix("user", text, f"qdel {argument(job.number)}")
