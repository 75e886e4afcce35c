"""Takes other users out of live captures. A line that cannot be understood is emptied, and none is removed."""

import re
from collections.abc import Collection

from msgspec import structs

from jobexplain.model.capture import Capture
from jobexplain.model.jobs import OTHER

_COMMAND = re.compile(r"(squeue|sacct|sshare|scontrol|sacctmgr)\b(?:.*? show (\w++))?")
_FREE_TEXT = {"NAME", "JOBNAME", "WORKDIR", "STDOUT", "STDERR", "UID"}
_NAMED_AFTER_USERS = {"ACCOUNT", "QOS", "RESERVATION"}  # at some sites; Slurm itself calls a reservation `bob_1`
_SYSTEM_USERS = ("root", "slurm")
_UID = re.compile(r"(?<=CANCELLED by )\d++|(?<=uid )\d++|(?<=/user=)[^/]++")
_ASSOCIATION_USER = re.compile(r"(?<=UserName=)([^\s(]++)(?:\((\d++)\))?")
_QOS_USER = re.compile(r"( {6})([^\s=(]++)(?:\(\d++\))?")


def anonymise(capture: Capture, owner: str) -> Capture:
    command = _COMMAND.match(capture.name)
    clean = command and _CLEANERS.get(command[2] if command[1] == "scontrol" else command[1])
    return structs.replace(capture, text="\n".join(clean(capture.text.split("\n"), owner))) if clean else capture


def _table(lines: list[str], owner: str) -> list[str]:
    """A row without a user is a step of the job above it."""
    names = lines[0].upper().split("|")
    if "USER" not in names:
        return [""] * len(lines)
    at = names.index("USER")
    rows = [line.split("|", len(names) - 1) for line in lines[1:]]
    whole = [cells for cells in rows if len(cells) == len(names)]
    shared = [index for index, name in enumerate(names) if name in _NAMED_AFTER_USERS]
    private = [index for index, name in enumerate(names) if name in _FREE_TEXT]
    others = {cells[at] for cells in whole} - {owner, ""}
    owners_own = {cells[index] for cells in whole if cells[at] == owner for index in shared}
    cleaned, user = [lines[0]], None
    for line, cells in zip(lines[1:], rows, strict=True):
        user = (cells[at] or user) if len(cells) == len(names) else None
        if user not in (None, owner):
            cells[at] = cells[at] and OTHER
            for index in private:
                cells[index] = ""
            for index in shared:
                cells[index] = OTHER if _is_named_after(cells[index], others, owners_own) else cells[index]
            line = _UID.sub(OTHER, "|".join(cells))
        cleaned.append(line if user else "")
    return cleaned


def _unless_qos_list(lines: list[str], owner: str) -> list[str]:
    return lines if lines[0].startswith("Name|") else _table(lines, owner)


def _is_named_after(name: str, users: Collection[str], owners_own: Collection[str] = ()) -> bool:
    return name not in owners_own and (name in users or name.rpartition("_")[0] in users)


def _job_records(lines: list[str], owner: str) -> list[str]:
    """Only the owner's jobs are ever asked for in this form, since its free text has no sure end."""
    return lines if any(line.startswith(f"   UserId={owner}(") for line in lines) else [""] * len(lines)


def _associations(lines: list[str], owner: str) -> list[str]:
    text = "\n".join(lines)
    users = dict(_ASSOCIATION_USER.findall(text))
    own = {owner, users.get(owner)}
    hidden = users.keys() - {owner, "root"} - _accounts_above(text, owner)
    cleaned, section = [], ""
    for line in lines:
        section = line.strip() if line.endswith(" Limits") or line.startswith("QOS=") else section
        if section == "User Limits" and (user := _QOS_USER.fullmatch(line)):
            line = line if user[2] in own else user[1] + OTHER
        elif line.lstrip().startswith("Comment="):
            line = "    Comment="
        elif "UserName=" in line or "Lineage=" in line or section == "Account Limits" or line.startswith("QOS="):
            line = _ASSOCIATION_USER.sub(lambda user: user[0] if user[1] == owner else OTHER, line)
            line = re.sub(r"(?<=/0-)[^/]++", lambda user: user[0] if user[0] == owner else OTHER, line)
            line = re.sub(r"(?<![\w.-])[\w.-]++(?![=\w])", lambda word: OTHER if word[0] in hidden else word[0], line)
        cleaned.append(line)
    return cleaned


def _accounts_above(text: str, owner: str) -> set[str]:
    """The owner's accounts and their parents, whose limits are the owner's concern whatever they are called."""
    parents = dict(re.findall(r" Account=(\S++) UserName= .*+\n.*+\n.*+\n *+ParentAccount=([^\s(]++)", text))
    accounts = re.findall(rf" Account=(\S++) UserName={re.escape(owner)}\b", text)
    for account in accounts:
        if account in parents:
            accounts.append(parents.pop(account))
    return set(accounts)


def _reservations(lines: list[str], owner: str) -> list[str]:
    """One that the owner is named in keeps its name, which they need in order to use it."""
    records: list[str] = []
    for record in "\n".join(lines).split("\n\n"):
        listed = re.search(r"(?<!\S)Users=([^\s(]++)", record)
        users = {user.lstrip("-") for user in listed[1].split(",")} if listed else set()
        others = users - {owner, *_SYSTEM_USERS}
        name = re.match(r"ReservationName=(\S++)", record)
        if name and owner not in users and others.intersection([name[1], *re.split("[_-]", name[1])]):
            record = record.replace(name[0], f"ReservationName={OTHER}{len(records) + 1}", 1)
        if listed:
            shown = ",".join(OTHER if user.lstrip("-") in others else user for user in listed[1].split(","))
            record = record.replace(listed[0], f"Users={shown}", 1)
        records.append(re.sub(r"(?<=Groups=)[^\s(]\S*+|(?<=Comment=).++", OTHER, record))
    return "\n\n".join(records).split("\n")


def _nodes(lines: list[str], owner: str) -> list[str]:
    """Who has a node to themselves, and who drained it. The reason is an administrator's word to all users."""
    known = "|".join(map(re.escape, (owner, *_SYSTEM_USERS)))
    names = re.compile(
        rf"(?<=Owner=)(?!N/A|(?:{known})\()\S++|(?<= \[)(?!(?:{known})@)[^\s@\[]++(?=@\d)"
        r"|(?:(?<=  Comment=)|(?<=  Extra=)).++|(?<=ReservationName=)\S++|(?<=MCS_label=)(?!N/A)\S++"
    )
    return names.sub(OTHER, "\n".join(lines)).split("\n")


_CLEANERS = {
    "squeue": _table,
    "sacct": _table,
    "sshare": _table,
    "sacctmgr": _unless_qos_list,
    "job": _job_records,
    "assoc_mgr": _associations,
    "reservation": _reservations,
    "node": _nodes,
}
