"""The private folder that holds the database, the embedded queue and the secret key."""

import fcntl
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from jobexplain.model.errors import BadInput


def prepare(folder: Path) -> Path:
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        if folder.stat().st_mode & 0o077:
            folder.chmod(0o700)
        (folder / "queue").mkdir(exist_ok=True)
    except OSError as error:
        raise BadInput(f"The data folder cannot be used: {error}. Set JOBEXPLAIN_DATA_DIR to one of yours.") from error
    return folder


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Commands that start at the same moment take turns at setting up."""
    with (folder / "setup.lock").open("a") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def secret_key(folder: Path) -> str:
    path = folder / "secret-key"
    if not path.exists():
        with locked(folder):
            if not path.exists():
                draft = path.with_suffix(".new")
                draft.touch(mode=0o600)
                draft.write_text(secrets.token_urlsafe(50))
                draft.rename(path)
    return path.read_text().strip()
