"""Where cells run. No result depends on it, so no stage lists it."""

from typing import Literal, Self

from pydantic import NonNegativeFloat, PositiveInt, model_validator

from patsynth_core.settings import Section


class ExecutorSettings(Section):
    kind: Literal["serial", "processes", "ray"] = "serial"
    workers: PositiveInt | None = None
    cpus_per_cell: PositiveInt = 1
    gpus_per_cell: NonNegativeFloat = 0
    address: str | None = None
    requests_per_shard: PositiveInt = 512

    @model_validator(mode="after")
    def _check_kind_fits(self) -> Self:
        if self.kind == "processes" and self.gpus_per_cell:
            raise ValueError("`gpus_per_cell` needs `kind: ray`")
        if self.kind != "ray" and self.address:
            raise ValueError("`address` needs `kind: ray`")
        return self
