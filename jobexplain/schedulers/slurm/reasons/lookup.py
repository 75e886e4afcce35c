"""Finds the meaning of a reason, however it was printed."""

import functools
import re

from jobexplain.schedulers.meaning import Meaning
from jobexplain.schedulers.slurm.reasons.capacity import CAPACITY
from jobexplain.schedulers.slurm.reasons.limits import limit_meaning, limit_of
from jobexplain.schedulers.slurm.reasons.policy import POLICY
from jobexplain.schedulers.slurm.reasons.progress import PROGRESS

_NAMED = CAPACITY | PROGRESS | POLICY
_ALIASES = {
    "ReservationInvalid": "ReservationDeleted",
    "PartitionInactive": "PartitionDown",
    "PowerNotAvail": "MaxPoweredUpNodes",
    "PowerReserved": "MaxPoweredUpNodes",
    "BlockMaxError": "SystemFailure",
    "RaisedSignal": "NonZeroExitCode",
    "QOSJobLimit": "AssociationJobLimit",
    "QOSResourceLimit": "AssociationResourceLimit",
    "AccountingPolicy": "AssociationResourceLimit",
    "QOSTimeLimit": "AssociationTimeLimit",
}
_BY_CODE = {code.lower(): _NAMED[name] for code, name in ({name: name for name in _NAMED} | _ALIASES).items()}
_FREE_TEXTS = [
    (re.compile(pattern), _NAMED[name])
    for pattern, name in (
        (r"^nodes required", "Nodes required for job are DOWN"),
        (r"^reqnodenotavail, ?res", "ReqNodeNotAvail, Reserved for maintenance"),
        (r"^reqnodenotavail, ?may", "ReqNodeNotAvail, May be reserved"),
        (r"^reqnodenotavail[,(] ?unavailable ?(nodes)?: ?\w", "ReqNodeNotAvail, UnavailableNodes"),
        (r"^reqnodenotavail|^required node not", "ReqNodeNotAvail"),
        (r"^requested partition config", "Requested partition configuration"),
        (r"^never runnable|^can't run in partition", "PartitionConfig"),
        (r"^dependency can't be", "DependencyNeverSatisfied"),
        (r"^has invalid account", "InvalidAccount"),
        (r"^has invalid qos", "InvalidQOS"),
        (r"^launch fail", "JobLaunchFailure"),
        (r"^user env retr", "user env retrieval failed"),
        (r"^job requeued in", "job requeued in"),
        (r"^reservation .*(deleted|invalid|ended)", "ReservationDeleted"),
        (r"^uid \d+ not in group", "not in group permitted"),
        (r"^job's account not permitted", "AccountNotAllowed"),
        (r"^job's qos not permitted", "QOSNotAllowed"),
        (r"^job is at or exceeds|^being held, (?!.*running).*minutes", "Job is at or exceeds"),
        (r"^being held, ", "AssociationResourceLimit"),
        (r"^raisedsignal", "NonZeroExitCode"),
        (r"^burst.buffer.*in progress", "BurstBufferStageIn"),
        (r"burst.buffer", "BurstBufferOperation"),
        (r"topology|^required nodes lack", "Topology"),
    )
]
_LONGEST = 300
_SHORTEST_CUT = 8


@functools.lru_cache(maxsize=1024)
def meaning_of(reason: str) -> Meaning | None:
    """Takes a code or a free text, from squeue or from scontrol, whole or cut short. Unknown text gives None."""
    text = reason[:_LONGEST].strip("() +").replace("_", " ").lower()
    if meaning := _of_code(text) or next((meaning for form, meaning in _FREE_TEXTS if form.search(text)), None):
        return meaning
    # The row of an array joins its tasks' reasons with commas.
    return next(filter(None, map(_of_code, text.split(","))), None) or _of_cut_code(text)


def _of_code(code: str) -> Meaning | None:
    return _BY_CODE.get(code) or (limit_meaning(limit) if (limit := limit_of(code)) else None)


def _of_cut_code(start: str) -> Meaning | None:
    """A narrow column cuts a code short. It counts only if all the codes that begin so mean the same."""
    if len(start) < _SHORTEST_CUT:
        return None
    endings = ("limit", "perjoblimit", "peruserlimit", "pernode", "peraccount", "minuteslimit", "runminuteslimit")
    completed = (start + ending[cut:] for ending in endings for cut in range(1, len(ending)))
    meanings = {meaning for code, meaning in _BY_CODE.items() if code.startswith(start)}
    meanings.update(filter(None, map(_of_code, completed)))
    return meanings.pop() if len(meanings) == 1 else None
