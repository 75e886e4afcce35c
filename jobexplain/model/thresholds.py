"""The figures by which rules judge. Each is a setting: `idle_share` is JOBEXPLAIN_IDLE_SHARE."""

import os
from typing import Annotated, Self

import msgspec
from msgspec import Meta, Struct

from jobexplain.model.errors import BadInput


class Thresholds(Struct, frozen=True, kw_only=True):
    young_seconds: Annotated[float, Meta(ge=0, description="A younger job's CPU use is not judged")] = 60
    idle_share: Annotated[float, Meta(ge=0, le=1, description="A process below this share of a CPU is idle")] = 0.05
    low_cpu_share: Annotated[float, Meta(ge=0, le=1, description="A job below this share of its CPUs wastes them")] = (
        0.5
    )
    low_balance: Annotated[float, Meta(ge=0, le=1, description="Threads or ranks below this balance are uneven")] = 0.7
    high_memory_share: Annotated[float, Meta(ge=0, le=1, description="Memory above this share is near the limit")] = 0.9

    @classmethod
    def from_environment(cls) -> Self:
        names = {name: f"JOBEXPLAIN_{name.upper()}" for name in cls.__struct_fields__}
        given = {name: os.environ[variable] for name, variable in names.items() if variable in os.environ}
        try:
            return msgspec.convert(given, cls, strict=False)
        except msgspec.ValidationError as error:
            raise BadInput(f"A JOBEXPLAIN_* threshold is wrong: {error}") from error
