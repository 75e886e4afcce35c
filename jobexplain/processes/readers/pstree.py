"""Reads pstree: drawn in ASCII or Unicode, with or without PIDs and arguments, compacted or not.

The command column of `ps --forest`, pasted without the others, is such a drawing too.
"""

import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from jobexplain.model.capture import Line
from jobexplain.model.processes import Listing, Process, Thread
from jobexplain.processes.readers.invocation import invocation_of
from jobexplain.processes.readers.rows import DEFUNCT
from jobexplain.processes.roles import role_by_itself
from jobexplain.text.block import Block, reader
from jobexplain.text.margins import NARROWEST_MARGIN
from jobexplain.text.prose import is_prose
from jobexplain.text.values import parse_int

_BRANCH = re.compile(r"[\s|│]*?(?:[|`]-|[├└]─)(?=[\w{(])|(?P<ps>[\s|]*+)\\_ (?=\S)")
_CHILDLESS_ROOT = re.compile(r"[a-z][\w.-]*+(?:\(\d++\)|,\d++(?: .*)?)?")
_WITHOUT_ARGUMENTS = re.compile(r"\(([^(),]++),(\d{1,7})\)")  # under -a, only zombies and kernel threads have none
_WITH_ARGUMENTS = re.compile(r"\w,\d++ \S")
_JOINT = re.compile(r"─[─┬]─|-[-+]-")
_LINK = re.compile(rf"((?:[^\s,]|: |,(?=[\w-]++[,)])){{1,80}}?)(?:{_JOINT.pattern})(?=[\w{{(+.]|$)")
_ITEM = re.compile(
    r"(?:(?P<copies>\d{1,6})\*\[)?(?P<name>\{[^}]*+\}|\([^()]*+\)|(?>(?:: |[^\s,()\]])+))"
    r"(?:\((?P<in_brackets>[^()\s]*+)\)|,(?P<pid>\d{1,7}+)(?:,\d++)?(?:,(?P<user>[a-z_][\w.-]*+))?|,(?P<owner>[\w.-]++))?"
    r"(?P<arguments>.*)"
)
# The pstree of macOS and BSD: ` |-+= 00412 ann /bin/sh run.sh`.
_BSD_ROW = re.compile(r"(?P<art>[\s|│]*?[-|\\├└─]?[-─][-+─┬][-=─◆]) (?P<pid>\d{5,7}) (?P<user>\S++) (?P<command>.++)")
_COPIES_PER_CHARACTER = 32  # keeps the size of `9999*[9999*[x]]` in proportion to the input


@dataclass
class _Item:
    line: Line
    column: int
    command: str
    pid: int | None = None
    user: str | None = None
    copies: int = 1
    is_dead: bool = False
    children: list["_Item"] = field(default_factory=list)

    @property
    def is_thread(self) -> bool:
        return self.command.startswith("{")


@reader("pstree", "pstree")
def read_pstree(block: Block) -> Iterator[Listing]:
    run = invocation_of("pstree", block)
    for lines in _drawings(block.unread(), run.known):
        roots, items = _trees(lines)
        if not roots or not (run.known or (len(items) > 1 and any(map(_proves_pstree, items)))):
            continue
        block.take(*lines)
        processes = tuple(_processes(roots, _COPIES_PER_CHARACTER * sum(len(line.text) for line in lines)))
        partial = run.filtered or block.elided or bool(_BRANCH.match(lines[0].text))
        if processes:
            yield Listing(
                line=lines[0], tool="pstree", host=block.host, job=block.job, processes=processes, partial=partial
            )


def _drawings(lines: list[Line], prompted: bool) -> Iterator[list[Line]]:
    """Each run of branches, with the root above it. A chain with no fork is one line."""
    drawing: list[Line] = []
    for index, (line, following) in enumerate(itertools.zip_longest(lines, lines[1:])):
        text = line.text
        if _BRANCH.match(text) or _BSD_ROW.match(text):
            drawing.append(line)
            continue
        if drawing and _is_wrapped_rest(lines[index - 1].text, text, following):
            continue
        yield from [drawing] if drawing else []
        is_root = following and _BRANCH.match(following.text) and text and not is_prose(text)
        is_root = is_root or (prompted and _CHILDLESS_ROOT.fullmatch(text))
        drawing = (
            [line] if is_root or (_JOINT.search(text) and _LINK.match(text.lstrip()) and not is_prose(text)) else []
        )
    yield from [drawing] if drawing else []


def _is_wrapped_rest(before: str, text: str, following: Line | None) -> bool:
    """The end of a long branch, before a branch that is too deep to hang from it, or after arguments."""
    if not (text and following and _BRANCH.match(following.text)) or _JOINT.search(text):
        return False
    deep = following.text.startswith(("    ", "  │", "  | "))
    has_arguments = len(before) + len(text.split()[0]) >= NARROWEST_MARGIN and _WITH_ARGUMENTS.search(before)
    return (deep and len(before) >= NARROWEST_MARGIN) or bool(has_arguments and not _CHILDLESS_ROOT.fullmatch(text))


def _trees(lines: list[Line]) -> tuple[list[_Item], list[_Item]]:
    """The roots and all items. A branch hangs from the nearest item above whose name starts at or left of it."""
    roots: list[_Item] = []
    items: list[_Item] = []
    path: list[_Item] = []
    for line in lines:
        for item in _items_on(line):
            while path and path[-1].column > item.column - 2:
                path.pop()
            (path[-1].children if path else roots).append(item)
            path.append(item)
            items.append(item)
    return roots, items


def _items_on(line: Line) -> Iterator[_Item]:
    if row := _BSD_ROW.match(line.text):
        yield _Item(line, row.end("art"), " ".join(row["command"].split()), int(row["pid"]), row["user"])
        return
    text = line.text
    column = branch.end() if (branch := _BRANCH.match(text)) else len(text) - len(text.lstrip())
    if branch and branch["ps"] is not None:
        yield _Item(line, column, " ".join(text[column:].split()))
        return
    root_column = None if branch else column  # a root is left of all, whatever became of its indent
    while column < len(text):
        link = _LINK.match(text, column)
        if item := _item(line, 0 if column == root_column else column, link[1] if link else text[column:]):
            yield item
        column = link.end() if link else len(text)


def _item(line: Line, column: int, text: str) -> _Item | None:
    if bare := _WITHOUT_ARGUMENTS.fullmatch(text):
        return _Item(line, column, f"[{bare[1]}]", int(bare[2]))
    if not (parts := _ITEM.match(text)) or not parts["name"].strip("+."):  # all that a narrow terminal left
        return None
    notes = (parts["in_brackets"] or "").split(",")
    arguments = parts["arguments"] if parts["arguments"].strip("]+") and parts["name"][0] != "{" else ""
    return _Item(
        line,
        column,
        command=" ".join([parts["name"], *(arguments.removesuffix("]") if parts["copies"] else arguments).split()]),
        pid=parse_int(parts["pid"] or notes[0]),
        user=parts["user"] or parts["owner"] or (notes[-1] if notes[-1][:1].isalpha() else None),
        copies=int(parts["copies"] or 1),
    )


def _proves_pstree(item: _Item) -> bool:
    """`tree`, `lsblk` and `npm ls` draw the same branches."""
    is_known = role_by_itself(Process(line=item.line, pid=None, command=item.command)) != "work"
    return item.pid is not None or item.is_thread or item.copies > 1 or is_known


def _processes(roots: list[_Item], budget: int) -> Iterator[Process]:
    pending: list[tuple[_Item, int, str | None]] = [(root, 0, None) for root in reversed(roots) if not root.is_thread]
    while pending:
        item, depth, user = pending.pop()
        threads: list[Thread] = []
        for child in reversed(item.children):
            copies = min(child.copies, max(budget, 0))
            budget -= copies
            if child.is_thread:
                threads += [Thread(line=child.line, tid=child.pid, name=child.command.strip("{}"))] * copies
            else:
                child.is_dead = child.command.startswith("[") and not item.command.startswith(("[", "kthreadd"))
                pending += [(child, depth + 1, item.user or user)] * copies  # -u names a user only where it changes
        main = [Thread(line=item.line, tid=item.pid)] if threads else []
        yield Process(
            line=item.line,
            pid=item.pid,
            command=item.command,
            state="Z" if DEFUNCT.search(item.command) or item.is_dead else None,
            drawn_depth=depth,
            user=item.user or user,
            threads=(*main, *reversed(threads)),
        )
