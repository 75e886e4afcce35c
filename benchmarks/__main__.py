"""Runs the rows that are asked for, and prints a Markdown table."""

import argparse
import io
import os
import signal
import sys
import tempfile
from collections.abc import Callable
from contextlib import redirect_stdout
from pathlib import Path
from typing import NamedTuple

import pytest

from benchmarks import hosts, listing, lookups, pages, scaling
from benchmarks.measuring import Measured, WrongAnswer


class Row(NamedTuple):
    work: str
    target: str
    measure: Callable[[Path], Measured]


ROWS = {
    "listing": Row("`explain --json` on 100,000 `ps aux` lines", "no slower, no more memory", listing.measure),
    "lookup": Row("Job ID to finished report, waiting job", "no slower", lookups.measure_one),
    "hosts": Row("Processes of a 64-host job", "5 times faster than the loop", hosts.measure),
    "fit": Row(
        "Fit test and explanation, 10,000 nodes and 100,000 jobs",
        "at most 12 times; under 2 s once read",
        scaling.measure_fit,
    ),
    "summary": Row("Nightly summary of 100,000 jobs", "at most 12 times", scaling.measure_summary),
    "burst": Row("100 look-ups at once", "cluster-wide queries made once", lookups.measure_burst),
    "view": Row("Viewing a report of 650 processes", "at most 3 times; queries constant", pages.measure_view),
    "browser": Row("512 ranks of 64 threads in Chromium", "at most 2 times; detail on demand", pages.measure_browser),
}


def outcome(row: Row) -> tuple[str, str, str]:
    """The cells for the product, the baseline and the result."""
    logs = io.StringIO()
    try:
        with tempfile.TemporaryDirectory(prefix="jobexplain-bench-") as folder, redirect_stdout(logs):
            measured = row.measure(Path(folder))
    except pytest.skip.Exception as lack:
        return "", "", f"**not run**: {lack}"
    except (WrongAnswer, AssertionError, pytest.fail.Exception) as error:
        print(logs.getvalue(), file=sys.stderr)
        return "", "", f"**failed**: {' '.join(str(error).split())}"
    return measured.product, measured.baseline, f"**{'met' if measured.met else 'missed'}**: {measured.comparison}"


def main() -> int:
    parser = argparse.ArgumentParser(prog="./run bench", description="Measures each row beside its baseline.")
    parser.add_argument("rows", nargs="*", metavar="ROW", help=f"{', '.join(ROWS)}; all if none is given")
    names = parser.parse_args().rows or list(ROWS)
    if unknown := [name for name in names if name not in ROWS]:
        parser.error(f"there is no row {unknown[0]}: choose from {', '.join(ROWS)}")
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that servers and labs are taken down
    print(f"{os.cpu_count()} CPUs, load {os.getloadavg()[0]:.1f} at the start, Python {sys.version.split()[0]}\n")
    print("| Row | Work | jobexplain | Baseline | Target | Result |\n|---|---|---|---|---|---|", flush=True)
    failed = False
    for name in names:
        row = ROWS[name]
        product, baseline, result = outcome(row)
        print(f"| `{name}` | {row.work} | {product} | {baseline} | {row.target} | {result} |", flush=True)
        failed |= result.startswith("**failed")
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
