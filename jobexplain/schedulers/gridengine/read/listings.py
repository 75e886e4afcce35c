"""The tables of qstat and qhost. Hosts, queue instances and jobs nest in them, and each row tells its own kind."""

import re
from collections.abc import Iterator

from msgspec import structs

from jobexplain.model.capture import Line
from jobexplain.model.fact import Fact
from jobexplain.schedulers.gridengine.amounts import parse_amount
from jobexplain.schedulers.gridengine.cluster import Host, QueueInstance, offer
from jobexplain.schedulers.gridengine.jobs import STATE, phase_of
from jobexplain.schedulers.gridengine.names import JOB_NUMBER, is_tasks, mend_instance
from jobexplain.schedulers.gridengine.read.requests import listed_request, request_field
from jobexplain.schedulers.gridengine.read.rows import Row, jobs_in
from jobexplain.text.block import Block, reader
from jobexplain.text.dates import parse_time
from jobexplain.text.values import parse_int, parse_number

_TIME = r"\d\d/\d\d/\d{4} \d\d:\d\d:\d\d(?:\.\d++)?"
_JOB_OPENING = rf"(?P<number>{JOB_NUMBER}) (?P<priority>-?\d{{1,6}}[.,]\d{{3,5}})(?>(?: -?[\d.]++(?= ))*)"
_WHO = r" (?P<name>\S++) (?P<owner>\S++)"
_JOB_ROWS = [
    re.compile(rf"{_JOB_OPENING}{_WHO} (?P<state>{STATE})(?: (?P<time>{_TIME})(?: {_TIME})?(?P<rest>.*))?"),
    # -ext: project and department; then usage, tickets and share
    re.compile(
        rf"{_JOB_OPENING}{_WHO} \S++ \S++ (?P<state>{STATE})(?: \S++){{0,3}}(?: \d++){{5}} \d\.\d\d(?P<rest>.*)"
    ),
]
_REST = re.compile(r"(?:\S+@\S*|MASTER|SLAVE)(?: .*)?|\d++(?: [\d,:-]++)?")
_HEADER = re.compile(r"job-ID prior\b.*|queuename qtype .*|HOSTNAME ARCH NCPU .*", re.IGNORECASE)
_DECORATION = re.compile(
    r"[-#]{10,}|- (?>(?:(?:PENDING|ERROR|FINISHED) JOBS[ -]*+)+)|(?:queue )?(?:slots|master) ja-task-ID.*"
)
_INSTANCE = re.compile(
    r"(?P<name>\S++) (?P<types>[BIPCN]{1,5}) (?:(?P<reserved>\d{1,9})/)?(?P<used>\d{1,9})/(?P<total>\d{1,9})"
    r"(?: (?:-NA-|[\d.,]++) \S++)?(?: (?P<state>[acdosuACDESP]{1,10}))?"
)
_SIZE = r"(?:-|[\d.,]++[KMGT]?)"
_HOST = re.compile(
    rf"(?P<name>\w[\w.-]*+) (?:-|[a-z]\w*+-\S++)(?: (?:-|\d++)){{1,4}} (?P<load>{_SIZE})"
    rf" (?P<memory>{_SIZE})(?: {_SIZE}){{3}}"
)
_OFFER = re.compile(r"(?:Host Resource\(s\): )?([ghq][lLcfFv]):([^=\s]++)=(\S++).*")
_EXPLANATION = re.compile(r"alarm \w\w:.*|error: no (?:value|complex attribute) for .*|queue \S+ marked QERROR .*")
_LONGEST_ROW = 100_000  # an array's task list can be long


@reader("qstat or qhost", "qstat", "qhost")
def read_listings(block: Block) -> Iterator[Fact]:
    listing = _Listing(block.command)
    lines = [line for line in block.unread() if line.text and len(line.text) < _LONGEST_ROW]
    texts = [" ".join(line.text.split()) for line in lines]
    numbered = enumerate(zip(lines, texts, strict=True))
    for index, (line, text) in numbered:
        if listing.read(line, text):
            block.take(line)
        elif re.match(_JOB_OPENING, text) and listing.read(line, " ".join(texts[index : index + 2])):
            block.take(*lines[index : index + 2])
            next(numbered, None)
        else:
            listing.in_table = False
    listing.end_table()
    yield from listing.facts


class _Listing:
    def __init__(self, command: str | None) -> None:
        self.command = command
        self.facts: list[Fact] = []
        self.rows: list[Row] = []
        self.requests: dict[str, list[tuple[str, str, Line]]] = {}  # the lines of -r, by job number
        self.host: str | None = None
        self.instance: QueueInstance | None = None
        self.explanations: list[Line] = []
        self.row_for_each_slot = bool(re.search(r" -(?:g ?)?t\b", command or ""))
        self.in_table = False

    def read(self, line: Line, text: str) -> bool:
        if _HEADER.fullmatch(text):
            if not (self.host and text.startswith("job-ID")):  # qhost -j heads its first job
                self.end_table()
            self.row_for_each_slot |= " master " in text
        elif not (self._job(line, text) or self._place(line, text) or (self.in_table and self._addition(line, text))):
            return False
        self.in_table = True
        return True

    def end_table(self) -> None:
        self._end_instance()
        self.facts += jobs_in(self.rows, self.command)
        self.facts += [listed_request(number, fields) for number, fields in self.requests.items()]
        self.rows, self.requests, self.host = [], {}, None

    def _end_instance(self) -> None:
        if self.instance:
            self.facts.append(structs.replace(self.instance, explanations=tuple(self.explanations) or None))
        self.instance, self.explanations = None, []

    def _job(self, line: Line, text: str) -> bool:
        match = next((match for form in _JOB_ROWS if (match := form.fullmatch(text))), None)
        if not match:
            return False
        row = Row(
            line=line,
            number=match["number"],
            state=match["state"],
            priority=parse_number(match["priority"]),
            name=match["name"],
            owner=match["owner"],
            time=parse_time(match.groupdict().get("time")),
        )
        if self.instance and phase_of(row.state) != "waiting":
            row.instance, row.under_instance = self.instance.name, True
        self.rows.append(row)
        self._fill(row, match["rest"] or "")
        return True

    def _fill(self, row: Row, rest: str) -> None:
        """The columns after the time. Any may be blank, so each is told by its shape."""
        for word in rest.split()[:5]:
            if "@" in word:
                row.instance, row.under_instance = mend_instance(word), row.under_instance and not self.host
            elif word in ("MASTER", "SLAVE"):
                row.role, self.row_for_each_slot = word, True
            elif word.isdecimal() and row.slots is None and not self.row_for_each_slot:
                row.slots = parse_int(word)
            elif is_tasks(word):
                row.tasks = word
                break
            elif row.role:
                break

    def _place(self, line: Line, text: str) -> bool:
        if host := _HOST.fullmatch(text):
            self._end_instance()
            self.host = host["name"]
            memory = parse_amount(host["memory"])
            self.facts.append(Host(line=line, name=host["name"], reports=host["load"] != "-", memory=memory))
        elif (row := _INSTANCE.fullmatch(text)) and ("@" in row["name"] or self.host):
            self._end_instance()
            self.instance = QueueInstance(
                line=line,
                name=mend_instance(row["name"]) if "@" in row["name"] else f"{row['name']}@{self.host}",
                types=row["types"],
                reserved=parse_int(row["reserved"]),
                used=int(row["used"]),
                total=int(row["total"]),
                state=row["state"] or "",
            )
        return bool(host or (row and self.instance and self.instance.line is line))

    def _addition(self, line: Line, text: str) -> bool:
        """A line that only has a meaning below another."""
        place = self.instance.name if self.instance else self.host
        if place and (value := _OFFER.fullmatch(text)):
            self.facts.append(offer(line, place, *value.groups()))
        elif self.instance and _EXPLANATION.fullmatch(text):
            self.explanations.append(line.with_text(text))
        elif self.rows and (field := request_field(text)):
            self.requests.setdefault(self.rows[-1].number, []).append((*field, line))
        elif self.rows and _REST.fullmatch(text):
            return self._more_of_row(self.rows[-1], text)
        else:
            return bool(_DECORATION.fullmatch(text))
        return True

    def _more_of_row(self, row: Row, text: str) -> bool:
        """A further slot of a parallel job, or the end of a wrapped row."""
        if row.role and "SLAVE" in text:
            self.rows.append(row := structs.replace(row))
        elif row.role or row.slots is not None:
            return False
        self._fill(row, text)
        return True
