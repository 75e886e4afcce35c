"""What the rows share: their result, and fair ways to take a figure."""

import multiprocessing
import re
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import Any, TypeVar

T = TypeVar("T")

Figures = dict[str, float]


@dataclass(frozen=True)
class Measured:
    product: str
    baseline: str
    comparison: str
    met: bool


class WrongAnswer(Exception):
    """A fast wrong answer is no result."""


def expect(what: str, found: object, wanted: object) -> None:
    if found != wanted:
        raise WrongAnswer(f"{what}: found {found}, wanted {wanted}")


def medians(runs: int, *contestants: Callable[[], Figures], warm_ups: int = 1) -> list[Figures]:
    """The contestants take turns, so that a change in the machine's load meets them all."""
    rounds = [[contestant() for contestant in contestants] for _ in range(warm_ups + runs)][warm_ups:]
    return [_median_of_each(own) for own in zip(*rounds, strict=True)]


def _median_of_each(runs: Sequence[Figures]) -> Figures:
    return {name: median(run[name] for run in runs) for name in runs[0]}


def timed(work: Callable[[], T]) -> tuple[T, float]:
    began = time.perf_counter()
    return work(), time.perf_counter() - began


def in_new_process(work: Callable[..., T], *arguments: Any) -> T:
    """A peak of memory never falls, and a child even inherits its parent's."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(work, *arguments).result()


def peak_mib() -> float:
    return int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]) / 1024


def say_cost(figures: Figures) -> str:
    return f"{figures['seconds']:.2f} s, {figures['mib']:,.0f} MiB"


def compare_costs(product: Figures, baseline: Figures, most_times: float) -> Measured:
    time_ratio, memory_ratio = (product[name] / baseline[name] for name in ("seconds", "mib"))
    comparison = f"{time_ratio:.2f} times the time, {memory_ratio:.2f} times the memory"
    return Measured(say_cost(product), say_cost(baseline), comparison, max(time_ratio, memory_ratio) <= most_times)
