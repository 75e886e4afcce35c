"""One of a scheduler's own messages in plain words."""

from msgspec import Struct

from jobexplain.model.findings import Action, Cause, Confidence, Fix, Step


class Meaning(Struct, frozen=True):
    """Its texts and commands are templates, which each scheduler fills from the job."""

    cause: Cause
    action: Action
    says: str  # follows "Job 27 "
    detail: str
    fixes: tuple[Fix, ...] = ()
    next: tuple[Step, ...] = ()
    confidence: Confidence = "likely"  # a reason is only what the last attempt to schedule hit
