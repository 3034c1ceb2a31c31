"""Where cells run. No result depends on it, so no stage lists it."""

from typing import Literal, Self

from pydantic import NonNegativeFloat, PositiveInt, model_validator

from patsynth_core.settings import Section


class ExecutorSettings(Section):
    kind: Literal["serial", "processes", "ray"] = "serial"
    workers: PositiveInt | None = None
    cpus_per_cell: PositiveInt = 1
    gpus_per_cell: NonNegativeFloat | None = None
    address: str | None = None
    requests_per_shard: PositiveInt = 512

    @model_validator(mode="after")
    def _check_kind_fits(self) -> Self:
        if (self.gpus_per_cell or 0) > 1 and (self.gpus_per_cell or 0) % 1:
            raise ValueError("`gpus_per_cell` is a share of one GPU, or a whole number")
        if self.kind != "ray" and self.address:
            raise ValueError("`address` needs `kind: ray`")
        return self

    def gpus_for(self, wanted: int, present: bool) -> float:
        """What each worker gets, for work that would use `wanted` GPUs if any are `present`."""
        if wanted and self.gpus_per_cell is not None:
            return self.gpus_per_cell
        return wanted if present else 0

    def on_device(self, device: str) -> tuple[Self, int]:
        """The settings and the GPUs wanted, for work on `device`. A named GPU takes one worker."""
        if device.startswith("cuda:"):
            return self.model_copy(update={"workers": self.workers or 1}), 0
        return self, int(device != "cpu")
