"""The embedded broker: kombu's queue in a folder, with a message never visible before it is whole."""

import json
import time
import uuid
from contextlib import suppress
from pathlib import Path
from typing import Any

from kombu.transport import filesystem

POLL_SECONDS = 0.02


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
    """Polls from the worker's event loop. Without that loop Celery's processes share one lock on their input, and
    killing the one that holds it stops them all for good.
    """

    Channel = Channel
    implements = filesystem.Transport.implements.extend(asynchronous=True)

    def register_with_event_loop(self, connection: Any, loop: Any) -> None:
        loop.call_repeatedly(POLL_SECONDS, self._deliver_waiting, connection)

    def _deliver_waiting(self, connection: Any) -> None:
        with suppress(TimeoutError):
            while True:
                self.drain_events(connection, timeout=0)  # type: ignore[no-untyped-call]
