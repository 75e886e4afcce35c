"""Which host a line came from, where one command's output covers several."""

import re
from collections import Counter, defaultdict

from jobexplain.model.capture import Line

_NAME = r"[A-Za-z][A-Za-z0-9._-]{0,100}+"
_PDSH_LABEL = re.compile(rf"({_NAME}):(?: |$)")
_HEADING = re.compile(
    rf"(?:master_host|host): ({_NAME})"
    rf"|(?:[-=#*]{{2,}}+>? ?|(?:[Oo]n|[Nn]ode|[Hh]ost):? (?:node )?|(?=\S+:$))"
    rf"(?=[^\s\d]*+\d)({_NAME}):?(?: ?<?[-=#*]{{2,}}+)?"
)
_GATHERED = re.compile(r"([A-Za-z][\w.,\[\]-]{0,300})(?: \(\d+\))?")  # between the rules of `clush -b` and dshbak
_RULE = re.compile(r"-{10,20}")
_NOT_A_HOST = re.compile(r"[Cc]pu\d+|\D+")


def heading_host(lines: list[Line], index: int) -> str | None:
    """The host that the line at `index` announces."""
    text = lines[index].text
    if len(text) > 320:
        return None
    if heading := _HEADING.fullmatch(text):
        return heading[1] or heading[2]
    if 0 < index < len(lines) - 1 and _RULE.fullmatch(lines[index - 1].text) and _RULE.fullmatch(lines[index + 1].text):
        return gathered[1] if (gathered := _GATHERED.fullmatch(text)) else None
    return None


def by_label(lines: list[Line], fans_out: bool) -> dict[str | None, list[Line]]:
    """Sort pdsh's interleaved lines by host, without their labels. Other lines come under None."""
    labels = [_PDSH_LABEL.match(line.text) for line in lines]
    counts = Counter(label[1] for label in labels if label and (fans_out or not _NOT_A_HOST.fullmatch(label[1])))
    if counts.total() < 2 and not fans_out:
        return {None: lines}
    groups: dict[str | None, list[Line]] = defaultdict(list, {None: []})
    for line, label in zip(lines, labels, strict=True):
        if label and label[1] in counts:
            groups[label[1]].append(line.with_text(line.text[label.end() :]))
        else:
            groups[None].append(line)
    return groups
