"""Versions and stages, kept by GTO as git tags. A release's model and corpus move together."""

import re
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import gto.api
from gto.exceptions import GTOException

from patsynth.project.tools import STAND_IN_IDENTITY, ensure_identity, git
from patsynth.release import layout
from patsynth_core.errors import InputError, PatsynthError

NUMBER = r"(0|[1-9][0-9]*)"
VERSION = re.compile(rf"[vV]?{NUMBER}(?:\.{NUMBER})?(?:\.{NUMBER})?")
STAGE = re.compile(r"[a-z][a-z0-9_-]*[a-z0-9]")
ARTIFACTS = (layout.MODEL.name, layout.CORPUS.name)


def version_name(typed: str) -> str:
    """`1.2` is `v1.2.0`."""
    if match := VERSION.fullmatch(typed.strip()):
        return f"v{'.'.join(match.groups('0'))}"
    raise InputError(f"{typed!r} is not a version. Write three numbers, as in v1.0.0.")


@dataclass(frozen=True)
class Version:
    commit: str
    created: datetime
    artifacts: tuple[str, ...]


class Registry:
    """`versions` are lowest first, and `stages` has the version in each stage."""

    def __init__(self, repository: Path) -> None:
        self._repository = repository
        found: dict[str, Version] = {}
        self.stages: dict[str, str] = {}
        for artifact in ARTIFACTS:
            for each in self._shown(artifact):
                if VERSION.fullmatch(name := each["version"]):
                    parts = (*found[name].artifacts, artifact) if name in found else (artifact,)
                    found[name] = Version(each["commit_hexsha"], each["created_at"], parts)
                    self.stages |= {stage["stage"]: name for stage in each["stages"]}
        self.versions = {name: found[name] for name in sorted(found, key=_numbers)}

    def _shown(self, artifact: str) -> list[Any]:
        if not self._git("tag", "--list", f"{artifact}@*"):
            return []
        with _explaining():
            return list(gto.api.show(self._repository, artifact, registered_only=True))

    def _git(self, *arguments: str) -> str:
        return git(self._repository, *arguments)

    def find(self, wanted: str | None) -> str:
        """The version that a version or a stage names, or else the highest."""
        versions = list(self.versions)
        if not versions:
            raise InputError(
                "There are no releases here. In the project, make one with `patsynth release "
                "v1.0.0`, and share it with `git push --follow-tags`."
            )
        if wanted is None:
            return versions[-1]
        found = version_name(wanted) if VERSION.fullmatch(wanted) else self.stages.get(wanted)
        if found not in versions:
            known = ", ".join([*versions, *self.stages])
            raise InputError(f"There is no release {wanted!r}. Choose one of: {known}.")
        return found

    def check_unused(self, version: str) -> None:
        if taken := self._git("tag", "--list", version, *(f"{x}@{version}" for x in ARTIFACTS)):
            major, minor, _ = _numbers(max([version, *self.versions], key=_numbers))
            raise InputError(
                f"The tag {taken.split()[-1]} exists, and a version never changes. Choose a new "
                f"one, such as v{major}.{minor + 1}.0."
            )

    def register(self, version: str, artifacts: Sequence[str], message: str) -> None:
        with self._tagging() as clone:
            git(clone, "tag", "--annotate", "--no-sign", f"--message={message}", version)
            for artifact in artifacts:
                gto.api.register(clone, artifact, "HEAD", version, message)

    def promote(self, version: str, stage: str) -> None:
        if not STAGE.fullmatch(stage) or VERSION.fullmatch(stage):
            raise InputError(f"{stage!r} cannot be a stage. Use a word in lower case, as in prod.")
        self.find(version)
        if (previous := self.stages.get(stage)) == version:
            return
        steps: list[Any] = [(gto.api.unassign, previous)] if previous else []
        with self._tagging() as clone:
            for move, moved in [*steps, (gto.api.assign, version)]:
                # GTO and DVC order these tags by their second, so no two steps may share one.
                time.sleep(1.01 - time.time() % 1)
                for artifact in self.versions[moved].artifacts:
                    move(clone, artifact, stage=stage, version=moved, force=True)
            if Registry(clone).stages.get(stage) != version:
                raise PatsynthError(
                    f"A tag of the stage {stage} is dated in the future, and would overrule this "
                    "one. Check this machine's clock, or try again later."
                )

    @contextmanager
    def _tagging(self) -> Iterator[Path]:
        """A clone to make tags in. They are then fetched at once, so a kill leaves all or none."""
        ensure_identity(self._repository)
        identity = [f"--config={key}={self._git('config', key)}" for key in STAND_IN_IDENTITY]
        with TemporaryDirectory(prefix="patsynth-") as clone, _explaining():
            self._git("clone", "--quiet", "--shared", "--no-checkout", *identity, ".", clone)
            yield Path(clone)
            self._git("fetch", "--quiet", "--atomic", clone, "refs/tags/*:refs/tags/*")


@contextmanager
def _explaining() -> Iterator[None]:
    try:
        yield
    except GTOException as error:
        raise PatsynthError(f"GTO cannot use this repository's tags: {error}") from error


def _numbers(version: str) -> list[int]:
    return [int(part) for part in version[1:].split(".")]
