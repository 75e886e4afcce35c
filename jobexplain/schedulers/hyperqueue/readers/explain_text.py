"""The text form of `hq task explain`: a sentence on dependencies, one on workers, and a table."""

import math
import re
from collections.abc import Iterator

from jobexplain.model.capture import Line
from jobexplain.model.fact import Fact
from jobexplain.schedulers.hyperqueue.facts import HqJob, Request, Task, Variant, Worker
from jobexplain.schedulers.hyperqueue.readers.boxes import Box, boxes_in
from jobexplain.schedulers.hyperqueue.resources import parse_span, parse_variant
from jobexplain.text.block import Block, reader
from jobexplain.text.values import parse_int, parse_number

_SENTENCE = re.compile(
    r"\s*+Task (?P<job>\d{1,12})@(?P<task>\d{1,12}) is (?:not )?ready to run,? because "
    r"(?:it has no|its all (?P<all>\d{1,9})|(?P<some>\d{1,9})/\d+) dependencies"
)
_HEADER = ["worker id", "runnable", "variant", "type", "provides", "request"]


@reader("hq task explain", "hq")
def read_explanation(block: Block) -> Iterator[Fact]:
    sentences = [(line, said) for line in block.unread() if (said := _SENTENCE.match(line.text))]
    if not sentences:
        return
    boxes = [box for box in reversed(list(boxes_in(block))) if box.header == _HEADER]
    ends = [*(line.number for line, _ in sentences[1:]), math.inf]
    for (line, said), end in zip(sentences, ends, strict=True):
        box = boxes.pop() if boxes and boxes[-1].lines[0].number < end else Box()
        block.take(line, *box.lines)
        yield HqJob(line=line, id=said["job"])
        yield Task(
            line=line,
            job=said["job"],
            id=int(said["task"]),
            explained=_request(box),
            # The sentence says "all are finished" exactly when none is.
            unfinished_dependencies=int(said["all"] or said["some"] or 0),
            called_ready=bool(said["all"]),
        )
        yield from _workers(box)


def _rows_by_worker(box: Box) -> list[list[tuple[Line, list[str]]]]:
    workers: list[list[tuple[Line, list[str]]]] = []
    for row in box.rows[1:]:
        if row[1][0] or not workers:
            workers.append([])
        workers[-1].append(row)
    return workers


def _request(box: Box) -> Request | None:
    rows = next(iter(_rows_by_worker(box)), [])
    wishes: list[dict[str, str]] = []
    for _, (_, _, variant, kind, _, asked) in rows:
        if variant or not wishes:
            wishes.append({})
        wishes[-1][kind] = asked
    variants = tuple(filter(None, map(_variant, wishes)))
    return Request(variants=variants, line=rows[0][0]) if variants and len(variants) == len(wishes) else None


def _variant(wishes: dict[str, str]) -> Variant | None:
    time = parse_span(wishes.pop("time", "0"))
    return parse_variant(wishes.items(), time)


def _workers(box: Box) -> Iterator[Worker]:
    for rows in _rows_by_worker(box):
        offers = {cells[3]: cells[4] for _, cells in rows}
        time, group = offers.pop("time", None), offers.pop("nodes", "")
        amounts = {name: amount for name, text in offers.items() if (amount := parse_number(text)) is not None}
        yield Worker(
            line=rows[0][0],
            id=parse_int(rows[0][1][0]),
            connected=True,
            some_resources=amounts or None,
            remaining=math.inf if time == "unknown" else parse_span(time),
            group_size=parse_int(group.removeprefix("group size ")),
        )
