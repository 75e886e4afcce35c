"""`scontrol show assoc_mgr`, with one line for each record or with many."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from jobexplain.model.capture import Line
from jobexplain.model.fact import Fact
from jobexplain.schedulers.slurm.accounts import Association, Limit, Qos, QosUse
from jobexplain.schedulers.slurm.readers.limits import limits_in
from jobexplain.schedulers.slurm.readers.values import without_id
from jobexplain.text.block import Block, reader
from jobexplain.text.values import parse_number

_OPENING = re.compile(r"\s*+(?:ClusterName=\S++ Account=|QOS=[^\s(]++\(\d++\)(?: UsageRaw=|$))")
_GOES_ON = re.compile(
    r"\s*+(?:(?:Shares|Usage|Parent|Grp|Max|Min|Preempt|Priority|Comment)\S*=|(?:Account|User) Limits|No (?:Acc|Use))"
)
_HEADING = re.compile(r"Current Association Manager state|(?:User|Association|QOS) Records|UserName=\S++ DefAccount=.*")
_TOKEN = re.compile(r"(Account|User) Limits=?|([^\s={},]++)=\{|([A-Z][\w/]*+)=([^\s}]*+)|^\s*+([^\s=]++)$")


@dataclass
class _Entry:
    """An association, a QOS, or one user's or account's part of a QOS."""

    line: Line
    section: str = ""
    who: str = ""
    values: dict[str, str] = field(default_factory=dict)
    limits: list[Limit] = field(default_factory=list)


@reader("scontrol show assoc_mgr", "scontrol")
def read_assoc_mgr(block: Block) -> Iterator[Fact]:
    records: list[list[Line]] = []
    inside = False
    for line in block.unread():
        if _OPENING.match(line.text):
            records.append([])
            inside = True
        elif _HEADING.fullmatch(line.text):
            block.take(line)
            inside = False
        elif line.text:
            inside = inside and bool(_GOES_ON.match(line.text) or len(line.text.split()) == 1)
        if inside:
            records[-1].append(line)
    for lines in records:
        block.take(*lines)
        yield from _facts(_entries(lines))


def _entries(lines: list[Line]) -> list[_Entry]:
    entries, section = [_Entry(lines[0])], ""
    for line in lines:
        for heading, braced, key, value, alone in _TOKEN.findall(line.text):
            section = heading or section
            if section and (braced or alone):
                entries.append(_Entry(line, section, braced or alone))
            elif key:
                entries[-1].values.setdefault(key, value)
                entries[-1].limits += limits_in(key, value, line) if value else ()
    return entries


def _facts(entries: list[_Entry]) -> Iterator[Fact]:
    first, get = entries[0], entries[0].values.get
    if "ClusterName" in first.values:
        user, uid = without_id(get("UserName"))
        yield Association(
            line=first.line,
            account=get("Account", ""),
            user=user or "",
            uid=uid,
            partition=get("Partition", ""),
            parent=without_id(get("ParentAccount"))[0],
            limits=tuple(first.limits),
            share=_part(get("SharesRaw/Norm/Level/Factor"), 1),
            usage=_part(get("UsageRaw/Norm/Efctv"), 2),
        )
        return
    qos = without_id(get("QOS"))[0] or ""
    yield Qos(line=first.line, name=qos, limits=tuple(first.limits))
    for entry in entries[1:]:
        who, limits = without_id(entry.who)[0] or "", tuple(entry.limits)
        yield QosUse(
            line=entry.line, qos=qos, scope="user" if entry.section == "User" else "account", who=who, limits=limits
        )


def _part(text: str | None, index: int) -> float | None:
    parts = (text or "").split("/")
    return parse_number(parts[index]) if index < len(parts) else None
