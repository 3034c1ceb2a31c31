"""A project: its folder, its settings, its memo and its model."""

import os
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from patsynth.project import paths

if TYPE_CHECKING:
    from patsynth.project.params import Params
    from patsynth_core.memo import Memo


class Project:
    """The project in `folder`. `project / paths.LOG` is where it keeps that file.

    A stage is handed one with fixed `params`: those that dvc.yaml declares for it.
    """

    def __init__(self, folder: str | os.PathLike[str], params: "Params | None" = None) -> None:
        self.folder, self._fixed = Path(folder), params
        self._loaded: tuple[bytes, Params] | None = None

    def __truediv__(self, path: str | Path) -> Path:
        return self.folder / path

    @classmethod
    def of_model(cls, folder: Path) -> "Project | None":
        """The project whose shipped model lies in `folder`, if there is one."""
        project = cls(folder.resolve().parent.parent)
        return project if project / paths.MODEL == folder.resolve() and project.exists else None

    @property
    def exists(self) -> bool:
        return (self / paths.PARAMS).is_file()

    @property
    def params(self) -> "Params":
        """The settings, as params.yaml has them now."""
        from patsynth.project.params import load_params

        if self._fixed:
            return self._fixed
        content = (self / paths.PARAMS).read_bytes() if self.exists else b""
        if not self._loaded or self._loaded[0] != content:
            self._loaded = content, load_params(self / paths.PARAMS)
        return self._loaded[1]

    def locate(self, name: str) -> str:
        """Resolve a name in params.yaml: a path in the project, or else a name on the Hub."""
        return str(self / name) if (self / name).exists() or name.count("/") > 1 else name

    @property
    def memo_path(self) -> Path:
        """The memo's file. A queued experiment runs in a copy, and shares the original's."""
        return Path(os.environ.get("DVC_ROOT", self.folder)) / ".memo" / "memo.sqlite"

    def open_memo(self) -> "Memo":
        from patsynth_core.memo import Memo

        return Memo(self.memo_path)

    @property
    def tuned_models(self) -> Path:
        """The folder in which the memo keeps fine-tuned models."""
        return self.memo_path.parent / "models"

    @cached_property
    def original(self) -> "Project":
        """The project itself, or the one that DVC copied to here for a queued experiment."""
        root = Path(os.environ.get("DVC_ROOT", self.folder)).resolve()
        is_copy = self.folder.resolve().is_relative_to(root / ".dvc" / "tmp")
        return Project(root) if is_copy else self
