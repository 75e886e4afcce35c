"""The figures by which rules judge. Each is a setting: `idle_share` is JOBEXPLAIN_IDLE_SHARE."""

import os
from typing import Annotated, Self

import msgspec
from msgspec import Meta, Struct

from jobexplain.model.errors import BadInput

Share = Annotated[float, Meta(ge=0, le=1)]


class Thresholds(Struct, frozen=True, kw_only=True):
    young_seconds: Annotated[float, Meta(ge=0, description="A younger program's CPU use is not judged")] = 10
    idle_share: Annotated[
        Share, Meta(description="A process below this share of a CPU, or a GPU below it, is idle")
    ] = 0.05
    busy_share: Annotated[Share, Meta(description="A process from this share of a CPU upwards is busy")] = 0.25
    low_cpu_share: Annotated[Share, Meta(description="A job below this share of its CPUs wastes them")] = 0.4
    low_balance: Annotated[Share, Meta(description="Threads or ranks below this balance are uneven")] = 0.7
    crowded_ratio: Annotated[float, Meta(gt=1, description="This many runnable threads for each CPU are too many")] = (
        1.4
    )
    high_memory_share: Annotated[Share, Meta(description="Memory above this share is near the limit")] = 0.9

    @classmethod
    def from_environment(cls) -> Self:
        given = {}
        for field in msgspec.structs.fields(cls):
            if (variable := f"JOBEXPLAIN_{field.name.upper()}") in os.environ:
                try:
                    given[field.name] = msgspec.convert(os.environ[variable], field.type, strict=False)
                except msgspec.ValidationError as error:
                    raise BadInput(f"{variable} is wrong: {error}. See docs/settings.md.") from error
        return cls(**given)
