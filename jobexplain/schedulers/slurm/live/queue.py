"""A quick view of the whole queue, for a look-up that needs a few of its rows."""

import re
from collections import defaultdict
from collections.abc import Iterable

from jobexplain.model.capture import Capture
from jobexplain.schedulers.slurm.ids import base_id
from jobexplain.schedulers.slurm.queries import QUEUE_FIELDS
from jobexplain.schedulers.slurm.states import phase_of

MOST_ANCESTORS = 500

_STATE, _DEPENDENCY = QUEUE_FIELDS.index("State"), QUEUE_FIELDS.index("Dependency")
# What `scontrol update`, a hold or a release can change without leaving a time behind.
_TELLING = [
    QUEUE_FIELDS.index(name)
    for name in ("JobArrayID", "State", "Reason", "Partition", "Account", "QOS", "TimeLimit", "NumCPUs", "Dependency")
]
_PARENTS = re.compile(r"after[a-z]*+((?>(?::\d{1,10}+(?>(?:_[\d*]++)?)(?>(?:\+\d++)?))+))")


class Queue:
    """The rows of queries with QUEUE_FIELDS. Those of a later answer replace all earlier ones of the same job."""

    def __init__(self, *captures: Capture) -> None:
        self._rows: dict[str, list[str]] = {}
        for capture in captures:
            self.add(capture)

    def add(self, capture: Capture) -> None:
        rows = defaultdict(list)
        for line in capture.text.split("\n")[1:-1]:
            rows[base_id(line.partition("|")[0])].append(line)
        self._rows |= rows

    def agrees_with(self, fresh: "Queue") -> bool:
        return all(self._gist(job) >= fresh._gist(job) for job in fresh._rows)

    def ancestors(self, job_ids: Iterable[str]) -> list[str]:
        """The jobs that these depend on at any depth, nearest first, as far as the rows tell."""
        found = list(dict.fromkeys(job_ids))
        own, seen, expanded = len(found), set(found), set()
        for job_id in found:
            if base_id(job_id) not in expanded and len(found) - own < MOST_ANCESTORS:
                expanded.add(base_id(job_id))
                parents = [parent for parent in self._parents(job_id) if parent not in seen]
                seen.update(parents)
                found += parents
        return found[own : own + MOST_ANCESTORS]

    def _parents(self, job_id: str) -> dict[str, None]:
        """In a dependency, `+10` is a delay and `_*` a whole array."""
        lists = (listed for cells in self._cells(job_id) for listed in _PARENTS.findall(cells[_DEPENDENCY]))
        return {parent.partition("+")[0].removesuffix("_*"): None for ids in lists for parent in ids[1:].split(":")}

    def _gist(self, job_id: str) -> set[tuple[str, ...]]:
        current = (cells for cells in self._cells(job_id) if phase_of(cells[_STATE]) != "ended")
        return {tuple(cells[index] for index in _TELLING) for cells in current}

    def _cells(self, job_id: str) -> list[list[str]]:
        rows = (line.split("|") for line in self._rows.get(base_id(job_id), ()))
        return [cells for cells in rows if len(cells) >= len(QUEUE_FIELDS)]
