"""`jobexplain check`."""

from argparse import Namespace
from collections import Counter
from collections.abc import Iterator

from msgspec.structs import replace

from jobexplain.checks.cluster import check_cluster
from jobexplain.checks.folder import check_folder
from jobexplain.config import Config
from jobexplain.model.errors import BadInput
from jobexplain.model.outcome import Outcome
from jobexplain.remote.clusters import load_clusters
from jobexplain.startup import set_up_django
from jobexplain.text.phrases import printable, say_count


def run(options: Namespace) -> int:
    counts: Counter[str] = Counter()
    for outcome in _outcomes():
        counts[outcome.status] += 1
        _print(outcome.status, f"{outcome.subject}: {outcome.text}")
        if outcome.mend:
            _print("", f"To mend: {outcome.mend}")
    print(f"\n{counts['ok']} ok, {say_count(counts['warning'], 'warning')}, {counts['failed']} failed.")
    return 1 if counts["failed"] else 0


def _outcomes() -> Iterator[Outcome]:
    try:
        config = Config.from_environment()
        clusters = load_clusters(config.clusters)
    except BadInput as error:
        yield _wrong_setting(error)
        return
    yield (folder := check_folder(config))
    if folder.status != "failed":
        yield from _service()
    if not clusters:
        yield Outcome("ok", "clusters", "JOBEXPLAIN_CLUSTERS names none, so the service explains pastes only.")
    for cluster in clusters.values():
        for outcome in check_cluster(cluster):
            yield replace(outcome, subject=f"[{cluster.name}] {outcome.subject}")


def _service() -> Iterator[Outcome]:
    try:
        set_up_django()
    except (BadInput, OSError) as error:
        yield _wrong_setting(error)
        return
    from jobexplain.checks.service import check_service  # needs Django to be set up

    yield Outcome("ok", "settings", "All are well-formed.")
    yield from check_service()


def _wrong_setting(error: Exception) -> Outcome:
    return Outcome(
        "failed", "settings", str(error), "Correct it and check again: the tests that need it were left out."
    )


def _print(margin: str, text: str) -> None:
    print(f"{margin:8}{printable(' '.join(text.split()))}", flush=True)
