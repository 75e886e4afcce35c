"""What the schedulers' parts of `jobexplain check` share."""

from collections.abc import Sequence

from jobexplain.model.capture import Capture
from jobexplain.model.outcome import Outcome


def answered(captures: Sequence[Capture], mend: str) -> Outcome:
    """For commands without which no look-up works. `mend` is for one that is there, but fails."""
    failed = next((capture for capture in captures if capture.error), None)
    if failed is None:
        return Outcome("ok", "commands", f"The scheduler answers on {captures[0].host}.")
    error = failed.error or ""
    if "timeout: " in error:
        mend = f"Put `sh` and GNU `timeout`, which run each command, on the account's PATH on {failed.host}."
    elif "exit status 127" in error:
        mend = "Make `setup` in the clusters file put it on PATH, such as `module load NAME`."
    elif error.startswith("timed out"):
        mend += " If it is only slow, raise `command_timeout` in the clusters file."
    return Outcome("failed", "commands", f"`{failed.name}` failed on {failed.host}: {error}", mend)
