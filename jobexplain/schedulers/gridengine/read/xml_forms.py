"""The XML forms of qstat, qhost, qquota and qrstat."""

from collections.abc import Iterator

from jobexplain.model.fact import Fact
from jobexplain.model.jobs import Clock
from jobexplain.schedulers.clock import read_clock
from jobexplain.schedulers.gridengine.amounts import parse_amount
from jobexplain.schedulers.gridengine.cluster import Host, QueueInstance, QuotaUse, Reservation, offer
from jobexplain.schedulers.gridengine.jobs import Request
from jobexplain.schedulers.gridengine.read.rows import Row, jobs_in
from jobexplain.schedulers.gridengine.read.xml import Element, documents
from jobexplain.schedulers.gridengine.read.xml_details import detailed_jobs
from jobexplain.text.block import Block, reader
from jobexplain.text.dates import parse_time
from jobexplain.text.values import parse_int, parse_number

_EXPLANATIONS = ("load-alarm-reason", "suspend-alarm-reason", "message")
_QUOTA_FILTERS = ("users", "projects", "pes", "queues", "hosts")


@reader("Grid Engine XML", "qstat", "qhost", "qquota", "qrstat")
def read_xml(block: Block) -> Iterator[Fact]:
    roots = list(documents(block))
    if clock := _clock(block) if roots else None:
        yield clock
    for root in roots:
        match root.tag:
            case "job_info":
                yield from _listing(root, block.command, clock)
            case "detailed_job_info":
                yield from detailed_jobs(root, clock)
            case "qhost":
                yield from (fact for host in root.all("host") for fact in _host(host))
            case "qquota_result":
                yield from (use for rule in root.all("qquota_rule") for use in _quota_uses(rule))
            case "qrstat":
                yield from map(_reservation, root.all("ar_summary"))
    if roots and block.live:
        block.take(*block.lines)  # what follows a fault in the document must not pass for some other format


def _clock(block: Block) -> Clock | None:
    """A live listing ends with the cluster's clock, which gives run times and the zone of times in seconds."""
    last = Block([line for line in block.unread() if line.text][-1:], command="date")
    return next((fact for fact in read_clock.read(last) if isinstance(fact, Clock)), None)


def _listing(root: Element, command: str | None, clock: Clock | None) -> Iterator[Fact]:
    listed: list[tuple[Element, str | None]] = []
    for element in (*root.items("queue_info"), *root.items("job_info")):
        if element.tag == "job_list":
            listed.append((element, None))
        elif name := element.get("name"):
            yield from _instance(element, name)
            listed += [(job, name) for job in element.all("job_list")]
    rows = [row for job, instance in listed if (row := _row(job, instance))]
    yield from jobs_in(rows, command, clock.now if clock else None)
    with_requests = {job.get("JB_job_number"): job for job, _ in listed if job.first("full_job_name")}
    if " -r" in (command or "") or any(job.first("hard_request") for job in with_requests.values()):
        yield from map(_request, with_requests.values())


def _instance(element: Element, name: str) -> Iterator[Fact]:
    explanations = [child for child in element.children if child.tag in _EXPLANATIONS]
    yield QueueInstance(
        line=element.lines(name="name")["name"],
        field_lines=element.lines(state="state", used="slots_used", total="slots_total"),
        name=name,
        types=element.get("qtype"),
        reserved=parse_int(element.get("slots_resv")),
        used=parse_int(element.get("slots_used")),
        total=parse_int(element.get("slots_total")),
        state=element.get("state") or "",
        explanations=tuple(said.line.with_text(said.text) for said in explanations) or None,
    )
    for value in element.all("resource"):
        yield offer(value.line, name, value.attributes.get("type", ""), value.attributes.get("name", ""), value.text)


def _row(job: Element, instance: str | None) -> Row | None:
    number, state = job.get("JB_job_number"), job.first("state")
    if not number or not state:
        return None
    role = job.get("master")
    return Row(
        line=state.line,
        number=number,
        state=state.text,
        priority=parse_number(job.get("JAT_prio")),
        name=job.get("JB_name"),
        owner=job.get("JB_owner"),
        time=parse_time(job.get("JAT_start_time") or job.get("JB_submission_time")),
        instance=instance or job.get("queue_name"),
        under_instance=instance is not None,
        role=role,
        slots=None if role else parse_int(job.get("slots")),
        tasks=job.get("tasks"),
    )


def _request(job: Element) -> Request:
    def texts(tag: str) -> tuple[str, ...]:
        return tuple(child.text for child in job.all(tag) if child.text)

    pe = job.first("requested_pe")
    lines = job.lines(pe="requested_pe", queues="hard_req_queue", predecessors="predecessor_jobs")
    return Request(
        line=job.children[0].line,
        field_lines=lines | {f"-l {asked.attributes.get('name')}": asked.line for asked in job.all("hard_request")},
        number=job.get("JB_job_number"),
        resources={asked.attributes.get("name", ""): asked.text for asked in job.all("hard_request")},
        queues=texts("hard_req_queue"),
        master_queues=texts("master_hard_req_queue"),
        pe=pe.attributes.get("name") if pe else "",
        slots=pe.text if pe else None,
        project=job.get("JB_project") or ("" if job.first("JB_project") else None),
        predecessors=texts("predecessor_jobs"),
        array_predecessors=texts("ad_predecessor_jobs"),
    )


def _named(element: Element, tag: str) -> dict[str, str]:
    return {child.attributes.get("name", ""): child.text for child in element.all(tag)}


def _host(host: Element) -> Iterator[Fact]:
    name, values = host.attributes.get("name", ""), _named(host, "hostvalue")
    load = values.get("load_avg") or values.get("np_load_avg")
    yield Host(line=host.line, name=name, reports=load != "-", memory=parse_amount(values.get("mem_total")))
    for value in host.all("resourcevalue"):
        dominance, resource = value.attributes.get("dominance", ""), value.attributes.get("name", "")
        yield offer(value.line, name, dominance, resource, value.text)
    for queue in host.all("queue"):
        values = _named(queue, "queuevalue")
        yield QueueInstance(
            line=queue.line,
            name=f"{queue.attributes.get('name')}@{name}",
            types=values.get("qtype_string"),
            reserved=parse_int(values.get("slots_resv")),
            used=parse_int(values.get("slots_used")),
            total=parse_int(values.get("slots")),
            state=values.get("state_string", ""),
        )


def _quota_uses(rule: Element) -> Iterator[QuotaUse]:
    filters = {tag: ",".join(child.text for child in rule.all(tag)) for tag in _QUOTA_FILTERS if rule.first(tag)}
    for limit in rule.all("limit"):
        yield QuotaUse(
            line=limit.line,
            rule=rule.attributes.get("name", ""),
            resource=limit.attributes.get("resource", ""),
            used=limit.attributes.get("value"),
            limit=limit.attributes.get("limit", ""),
            filters=filters,
        )


def _reservation(summary: Element) -> Reservation:
    return Reservation(
        line=summary.lines(start="start_time").get("start", summary.line),
        name=summary.get("id") or "",
        start=parse_time(summary.get("start_time")),
        end=parse_time(summary.get("end_time")),
    )
