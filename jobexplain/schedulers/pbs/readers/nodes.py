"""Nodes, from the records of `pbsnodes -a` and the rows of `pbsnodes -l` and `pbsnodes -aSj`."""

import re
from collections.abc import Iterator

from jobexplain.model.capture import Line
from jobexplain.schedulers.pbs.facts import PbsNode
from jobexplain.schedulers.pbs.readers.attributes import Attributes
from jobexplain.text.block import Block, reader
from jobexplain.text.values import parse_int, parse_size

_STATE = (
    r"(?:free|down|offline|busy|job-[a-z]++|resv-exclusive|state-unknown|unknown|[Ss]tale|maintenance|provisioning)"
)
_STATES = rf"(?P<state>(?:{_STATE}|<various>)(?>(?:,[a-z-]*+)*))"
_LISTED = re.compile(rf"\s*+(?P<name>[A-Za-z][\w.\[\]-]*+) ++{_STATES}(?: ++(?P<rest>.*))?")
_SUMMARY = re.compile(r"\d++ ++\d++ ++\d++ ++([^\s/]++)/(\S++) ++(\d++)/(\d++) ++\d++/\d++ ++(\d++)/(\d++)")
_SUMMARY_HEADER = re.compile(r"\s*+(?:vnode ++state |mem ++ncpus )")


@reader("pbsnodes", "pbsnodes")
def read_node_rows(block: Block) -> Iterator[PbsNode]:
    for line in block.unread():
        if _SUMMARY_HEADER.match(line.text):
            block.take(line)
        elif (row := _LISTED.fullmatch(line.text)) and (node := _listed(line, row, block)):
            block.take(line)
            yield node


def _listed(line: Line, row: re.Match[str], block: Block) -> PbsNode | None:
    name, state = row["name"], row["state"]
    if figures := _SUMMARY.match(row["rest"] or ""):
        free_memory, memory = map(parse_size, figures.groups()[:2])
        free_cpus, cpus, free_gpus, gpus = map(parse_int, figures.groups()[2:])
        return PbsNode(
            line=line,
            name=name,
            state=state,
            memory=memory,
            free_memory=free_memory,
            cpus=cpus,
            free_cpus=free_cpus,
            gpus=gpus,
            free_gpus=free_gpus,
        )
    only_pbs_says = re.search("offline|state-unknown|job-", state) and line.text.lstrip()[len(name) :].startswith("  ")
    return (
        PbsNode(line=line, name=name, state=state, note=row["rest"])
        if block.program == "pbsnodes" or only_pbs_says
        else None
    )


def node_of(line: Line, name: str, attributes: Attributes) -> PbsNode:
    values = {key: value for key, (value, _) in attributes.items()}
    cpus = parse_int(values.get("resources_available.ncpus") or values.get("np"))
    gpus = parse_int(values.get("resources_available.ngpus") or values.get("gpus"))
    memory = parse_size(values.get("resources_available.mem"))
    used_cpus = (
        _cores_held(values.get("jobs", "")) if "np" in values else parse_int(values.get("resources_assigned.ncpus"))
    )
    return PbsNode(
        line=line,
        field_lines={"state": attributes["state"][1]},
        name=name,
        state=values["state"],
        note=values.get("comment") or values.get("note"),
        queue=values.get("queue"),
        cpus=cpus,
        free_cpus=_left(cpus, used_cpus),
        memory=memory,
        free_memory=_left(memory, parse_size(values.get("resources_assigned.mem"))),
        gpus=gpus,
        free_gpus=_left(gpus, parse_int(values.get("resources_assigned.ngpus"))),
    )


def _left(total: int | None, used: int | None) -> int | None:
    return None if total is None or used is None else max(total - used, 0)


def _cores_held(jobs: str) -> int:
    """Torque lists `0/41.server, 1/41.server` or `0-3,8/41.server`."""
    lists = [piece.partition(",")[2] for piece in f",{jobs}".split("/")[:-1]]  # each follows the job before
    spans = [span.strip().split("-") for cores in lists for span in cores.split(",")]
    return sum((parse_int(span[-1]) or 0) - (parse_int(span[0]) or 0) + 1 for span in spans)
