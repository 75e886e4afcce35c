"""The commands that were typed. `hq submit` is often the only place where a paste shows a time request."""

import re
from collections.abc import Iterator

from jobexplain.model.capture import Line
from jobexplain.model.fact import Fact
from jobexplain.schedulers.hyperqueue.facts import Amounts, HqJob, Queue, Request, Server, Worker
from jobexplain.schedulers.hyperqueue.readers.fields import parse_manager, parse_version
from jobexplain.schedulers.hyperqueue.readers.invocation import Invocation, parse_invocation
from jobexplain.schedulers.hyperqueue.resources import parse_capacity, parse_span, parse_variant
from jobexplain.text.block import Block, reader
from jobexplain.text.values import parse_int, parse_number

_BARE_COMMAND = re.compile(r"\s*+(?:\w++=\S*+ ){0,9}(?:(?:srun|mpirun|nohup)(?: -\S++){0,9} )?(?:\S{0,300}/)?hq ")
_SUBMITTED = re.compile(r'\s*+(?:Job submitted successfully, job ID: |\{? ?"id": ?(?=\d++ ?\}?$))(\d{1,12})\b')
_CREATED = re.compile(r"Allocation queue (\d{1,9}) successfully created")
_VERSION = re.compile(r"(?:^hyperqueue |\bhq-(?=v\d))(v?\d\S*)")
_MOST_CONTINUATIONS = 40


@reader("hq command", "hq")
def read_command_lines(block: Block) -> Iterator[Fact]:
    for line, command, answer in _commands(block):
        call = parse_invocation(command)
        if call.verb == "job submit":
            yield from _submitted(block, call, line, answer)
        elif call.verb == "alloc add":
            yield _queue(call, line, answer)
        elif call.verb == "worker start":
            yield _worker(call, line)
        elif call.verb and (folder := call.option("--server-dir")):
            yield Server(line=line, folder=folder)
        if version := _VERSION.search(command):
            yield Server(line=line, version=parse_version(version[1]))
    for line in block.unread():
        if line.text.startswith("hyperqueue ") and (version := _VERSION.fullmatch(line.text)):
            block.take(line)
            yield Server(line=line, version=parse_version(version[1]))
        elif line.text.startswith("Job submitted") and (submitted := _SUBMITTED.match(line.text)):
            block.take(line)
            yield HqJob(line=line, id=submitted[1])


def _commands(block: Block) -> Iterator[tuple[Line, str, list[Line]]]:
    """Each `hq` command, after a prompt or bare as in a script, with the lines up to the next one."""
    lines = block.unread()
    starts = [] if block.live else [index for index, line in enumerate(lines) if _BARE_COMMAND.match(line.text)]
    if block.command and parse_invocation(block.command).verb and (prompt := block.prompt or next(iter(lines), None)):
        yield prompt, block.command, lines[: starts[0] if starts else None]
    for start, stop in zip(starts, [*starts[1:], len(lines)], strict=False):
        end = start + 1
        while lines[end - 1].text.endswith("\\") and end < min(stop, start + _MOST_CONTINUATIONS):
            end += 1
        command = " ".join(line.text.removesuffix("\\") for line in lines[start:end])
        if parse_invocation(command).options or any(_SUBMITTED.match(line.text) for line in lines[end : end + 1]):
            block.take(*lines[start:end])
            yield lines[start], command, lines[end:stop]


def _submitted(block: Block, call: Invocation, line: Line, answer: list[Line]) -> Iterator[HqJob]:
    """One job for each confirmation, as a loop gives several."""
    confirmed = {match[1]: each for each in answer if (match := _SUBMITTED.match(each.text))}
    block.take(*confirmed.values())
    request = _typed_request(call, line)
    for job in confirmed or [None]:
        yield HqJob(line=line, id=job, name=call.option("--name"), typed=request, graph=False)


def _typed_request(call: Invocation, line: Line) -> Request | None:
    # `#HQ` lines in a script may add to the options, so the defaults cannot be assumed.
    scripted = call.option("--directives") in ("file", "stdin") or "".join(call.arguments[:1]).endswith(".sh")
    wishes = {} if scripted else {"cpus": "1"}
    wishes |= {name: wish for name in ("cpus", "nodes") if (wish := call.option(f"--{name}"))}
    wishes |= _named_resources(call)
    time = parse_span(call.option("--time-request") or (None if scripted else "0"))
    if not (variant := parse_variant(wishes.items(), time)):
        return None
    return Request(
        variants=(variant,),
        line=line,
        time_line=line,
        priority=parse_int(call.option("--priority")),
        time_limit=parse_span(call.option("--time-limit")),
    )


def _named_resources(call: Invocation) -> dict[str, str]:
    pairs = (given.strip("\"'").partition("=") for given in call.options.get("--resource", ()))
    return {name: value for name, _, value in pairs}


def declared_resources(call: Invocation) -> Amounts:
    """What `--cpus` and `--resource` give a worker. It detects the rest when it starts."""
    given = {"cpus": call.option("--cpus") or "", **_named_resources(call)}
    return {name: amount for name, value in given.items() if (amount := parse_capacity(value))}


def _queue(call: Invocation, line: Line, answer: list[Line]) -> Queue:
    created = next((match for each in answer if (match := _CREATED.search(each.text))), None)
    per_allocation = call.option("--max-workers-per-alloc", "--workers-per-alloc", "-m", "-w") or "1"
    return Queue(
        line=line,
        id=int(created[1]) if created else None,
        manager=parse_manager("".join(call.arguments[:1])),
        time_limit=parse_span(call.option("--worker-time-limit", "--time-limit", "-t")),
        workers_per_allocation=parse_int(per_allocation),
        most_workers=parse_int(call.option("--max-worker-count")),
        some_resources=declared_resources(call),
        group=call.option("--group"),
        batch_arguments=tuple(call.arguments[1:]),
    )


def _worker(call: Invocation, line: Line) -> Worker:
    return Worker(
        line=line,
        id=None,
        group=call.option("--group"),
        some_resources=declared_resources(call),
        time_limit=parse_span(call.option("--time-limit")),
        idle_timeout=parse_span(call.option("--idle-timeout")),
        least_use=parse_number(call.option("--min-utilization")),
    )
