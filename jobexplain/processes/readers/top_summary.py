"""The lines above top's table: the host's load, and whether the rows are threads."""

import re
from dataclasses import dataclass, field

from jobexplain.model.capture import Line
from jobexplain.model.processes import Load
from jobexplain.text.block import Block
from jobexplain.text.values import parse_number

_FIGURE = r"\d{1,9}+(?:[.,]\d{1,3}+)?"
_OPENING = re.compile(
    r"\s*+(?:(?P<uptime>(?:top - )?\d\d:\d\d:\d\d ++up )"
    r"|(?P<tasks>(?:Tasks|Threads|Processes|Tâches|Tareas|Tarefas|任务) ?: ++\d++(?: total| gesamt|, \d))"
    r"|(?P<cpu>%?C(?:pu|PU)\(s\) *+:|CPU(?: usage)?: ++[\d.]++% us)|(?P<core>%?Cpu\d++ *+:)|(?P<load>Load [Aa]v\w++:)"
    r"|(?:[KMGTPE]iB )?(?:Mem|Swap) ?: *+[\d.,]++[kKMG]?[ +]++(?:total|used)"
    r"|(?:PhysMem|SharedLibs|MemRegions|VM|Networks|Disks): \S*\d)"
)
_WRAPPED_END = re.compile(
    rf"\s*+(?>(?:(?:{_FIGURE}[k%]? ?)?(?:zombie|st|si|hi|buffers|cached|buff/cache|avail|Mem|free)\b[,. ]*+)+)"
)
_LOAD = re.compile(rf"load av\w++: ++({_FIGURE})", re.IGNORECASE)
_TOTAL = re.compile(r"(\d{1,9}) (?:total|gesamt)")
_RUNNING = re.compile(r"(?<!\d)(\d{1,9}) (?:running|laufend|en cours|ejecutar)")
_IDLE = re.compile(rf"(?<!\d)({_FIGURE})[% ]{{1,2}}(?:id|un|inact)")
_IO_WAIT = re.compile(rf"(?<!\d)({_FIGURE})[% ]{{1,2}}(?:wa|io|en espera)")
_CORE = re.compile(r"Cpu\d++ *+:")
_FURTHEST_APART = 4


@dataclass
class Summary:
    lines: list[Line] = field(default_factory=list)
    by_kind: dict[str, Line] = field(default_factory=dict)
    cores: list[Line] = field(default_factory=list)

    @property
    def counts_threads(self) -> bool | None:
        tasks = self.by_kind.get("tasks")
        return tasks.text.lstrip().startswith("Threads") if tasks else None

    @property
    def total(self) -> float | None:
        return self._figure(_TOTAL, "tasks")

    @property
    def load(self) -> Load | None:
        if not self.by_kind and not self.cores:
            return None
        running = self._figure(_RUNNING, "tasks")
        return Load(
            line=self.by_kind.get("cpu") or self.lines[0],
            cpus=sum(len(_CORE.findall(line.text)) for line in self.cores) or None,
            load_average=self._figure(_LOAD, "uptime" if "uptime" in self.by_kind else "load"),
            runnable=None if running is None else int(running),
            idle_percent=self._share(_IDLE),
            io_wait_percent=self._share(_IO_WAIT),
        )

    def _figure(self, pattern: re.Pattern[str], kind: str) -> float | None:
        found = pattern.search(self.by_kind[kind].text) if kind in self.by_kind else None
        return parse_number(found[1]) if found else None

    def _share(self, pattern: re.Pattern[str]) -> float | None:
        """The figure of all CPUs, or the mean of each one's."""
        each = [parse_number(figure) or 0 for line in self.cores for figure in pattern.findall(line.text)]
        return round(sum(each) / len(each), 1) if each else self._figure(pattern, "cpu")


def summaries_in(block: Block) -> list[Summary]:
    """Each run of summary lines. They are not taken, since `uptime` and `free` print the like."""
    summaries: list[Summary] = []
    for line in block.unread():
        last = summaries[-1] if summaries else None
        near = last is not None and line.number - last.lines[-1].number <= _FURTHEST_APART
        if opening := _OPENING.match(line.text):
            kind = opening.lastgroup
            if not last or not near or kind in last.by_kind:
                summaries.append(Summary())
            summaries[-1].lines.append(line)
            if kind == "core":
                summaries[-1].cores.append(line)
            elif kind:
                summaries[-1].by_kind[kind] = line
        elif last and near and _WRAPPED_END.fullmatch(line.text):
            last.lines.append(line)
    return summaries
