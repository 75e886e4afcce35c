"""A job's request, as `qstat -r` lists it and as qacct's `category` and `submit_cmd` spell it."""

import itertools
import re

from jobexplain.model.capture import Line
from jobexplain.schedulers.gridengine.jobs import Request
from jobexplain.schedulers.gridengine.names import split_list, split_settings

_FIELD = re.compile(
    r"(Full jobname|Master Queue|(?:Requested|Granted) PE|(?:Hard|Soft) Resources|(?:Hard|Soft) requested queues"
    r"|Master task hard requested queues|Predecessor (?:Array )?Jobs(?: \(request\))?|Binding|Checkpoint Env\.): ?(.*)"
)
_FURTHER_RESOURCE = re.compile(r"[\w.-]++=\S++ \((?:[\d.]++|default)\)")


def request_field(text: str) -> tuple[str, str] | None:
    if field := _FIELD.fullmatch(text):
        return field[1], field[2]
    return ("Hard Resources", text) if _FURTHER_RESOURCE.fullmatch(text) else None


def listed_request(number: str, fields: list[tuple[str, str, Line]]) -> Request:
    values = {name: value for name, value, _ in fields}
    lines = {name: line for name, _, line in reversed(fields)}
    pe, _, slots = values.get("Requested PE", "").partition(" ")
    named = {"resources": "Hard Resources", "pe": "Requested PE", "predecessors": "Predecessor Jobs"}
    return Request(
        line=fields[0][2],
        field_lines={field: lines[name] for field, name in named.items() if name in lines},
        number=number,
        resources=split_settings(",".join(value for name, value, _ in fields if name == "Hard Resources")),
        queues=split_list(values.get("Hard requested queues")),
        master_queues=split_list(values.get("Master task hard requested queues")),
        pe=pe,
        slots=slots or None,
        predecessors=split_list(values.get("Predecessor Jobs")),
        array_predecessors=split_list(values.get("Predecessor Array Jobs")),
    )


def hard_resources(options: str) -> dict[str, str]:
    """The hard -l requests among qsub's options."""
    resources: dict[str, str] = {}
    hard = True
    for option, value in itertools.pairwise(options.split()):
        hard = option == "-hard" or (hard and option != "-soft")
        if hard and option == "-l":
            resources |= split_settings(value.strip("'\""))
    return resources
