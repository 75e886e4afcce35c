"""The embedded broker: kombu's queue in a folder, with a message never visible before it is whole."""

import json
import time
import uuid
from pathlib import Path
from typing import Any

from kombu.transport import filesystem


class Channel(filesystem.Channel):
    def _put(self, queue: str, payload: dict[str, Any], **kwargs: Any) -> None:  # type: ignore[override]
        # The stock channel writes in place, and a worker that reads the still empty file exits.
        draft = Path(self.data_folder_out) / f"{time.time_ns()}_{uuid.uuid4()}.tmp"
        try:
            draft.write_text(json.dumps(payload))
            draft.rename(draft.with_suffix(f".{queue}.msg"))
        finally:
            draft.unlink(missing_ok=True)


class Transport(filesystem.Transport):
    Channel = Channel
