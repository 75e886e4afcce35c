"""Tests the data folder."""

import re
import shutil
import tempfile
from pathlib import Path

from jobexplain import datafolder
from jobexplain.config import Config
from jobexplain.model.errors import BadInput
from jobexplain.model.outcome import Outcome
from jobexplain.text.limits import MOST_BYTES
from jobexplain.text.phrases import say_size

_SUBJECT = "data folder"
_MOUNTS = Path("/proc/self/mounts")
_NETWORK_FILE_SYSTEMS = {"nfs", "nfs4", "lustre", "gpfs", "beegfs", "ceph", "cifs", "panfs", "wekafs"}


def check_folder(config: Config) -> Outcome:
    folder = config.data_folder
    try:
        with tempfile.TemporaryFile(dir=datafolder.prepare(folder), buffering=0) as file:
            file.write(b"x")
    except (BadInput, OSError) as error:
        mend = "Give it to the service's account and make room there, or set JOBEXPLAIN_DATA_DIR to another."
        return Outcome("failed", _SUBJECT, f"{folder} cannot be written: {error.__cause__ or error}", mend)
    kind = file_system_of(folder.resolve(), _MOUNTS.read_text(errors="replace")) if _MOUNTS.exists() else None
    if kind in _NETWORK_FILE_SYSTEMS and not config.database_url:
        text = f"{folder} is on {kind}, where SQLite's locks are not safe."
        return Outcome("warning", _SUBJECT, text, "Set JOBEXPLAIN_DATA_DIR to a folder on a local disk.")
    free = shutil.disk_usage(folder).free
    if free < MOST_BYTES:
        text = f"{folder} has only {say_size(free)} free, which one upload can fill."
        return Outcome("warning", _SUBJECT, text, "Make room there, or lower JOBEXPLAIN_RETENTION_DAYS.")
    return Outcome("ok", _SUBJECT, f"{folder} has {say_size(free)} free.")


def file_system_of(folder: Path, mounts: str) -> str | None:
    """The type of the deepest mount that holds the folder. Of two at one place, the later covers the earlier."""
    kinds = {Path(place.replace(r"\040", " ")): kind for place, kind in re.findall(r"(?m)^\S+ (\S+) (\S+)", mounts)}
    return next((kinds[place] for place in (folder, *folder.parents) if place in kinds), None)
