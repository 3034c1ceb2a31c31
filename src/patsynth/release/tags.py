"""Versions and stages as the annotated git tags that DVC and GTO read.

A release has the tags `v1.0.0`, `model@v1.0.0` and, with a corpus, `corpus@v1.0.0`. `model#prod#3`
puts its commit in the stage `prod`, and `model#prod!#4` takes it out.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from patsynth.project.tools import ensure_identity, git
from patsynth.release import layout
from patsynth_core.errors import InputError

NUMBER = r"(0|[1-9][0-9]*)"
VERSION = re.compile(rf"[vV]?{NUMBER}(?:\.{NUMBER})?(?:\.{NUMBER})?")
STAGE = re.compile(r"[a-z][a-z0-9_-]*[a-z0-9]")
ARTIFACTS = (layout.MODEL.name, layout.CORPUS.name)
VERSION_TAG = re.compile(rf"{layout.MODEL}@(v{NUMBER}\.{NUMBER}\.{NUMBER})")
STAGE_TAG = re.compile(rf"{layout.MODEL}#(?P<stage>[\w-]+)(?P<left>!?)(?:#(?P<number>[0-9]+))?")


def version_name(typed: str) -> str:
    """`1.2` is `v1.2.0`."""
    if match := VERSION.fullmatch(typed.strip()):
        return f"v{'.'.join(match.groups('0'))}"
    raise InputError(f"{typed!r} is not a version. Write three numbers, as in v1.0.0.")


@dataclass(frozen=True)
class Tag:
    commit: str
    seconds: int
    day: str


class Registry:
    def __init__(self, repository: Path) -> None:
        self._repository = repository
        columns = "%(refname:strip=2) %(*objectname) %(creatordate:unix) %(creatordate:short)"
        lines = git(repository, "for-each-ref", f"--format={columns}", "refs/tags").splitlines()
        self.tags = {
            name: Tag(commit, int(seconds or 0), day)
            for name, commit, seconds, day in ([*line.split(" "), "", "", ""][:4] for line in lines)
        }

    @property
    def versions(self) -> dict[str, Tag]:
        """Lowest first."""
        found = filter(None, map(VERSION_TAG.fullmatch, self.tags))
        ordered = sorted(found, key=lambda match: _numbers(match[1]))
        return {match[1]: self.tags[match[0]] for match in ordered if self.tags[match[0]].commit}

    @property
    def stages(self) -> dict[str, str]:
        """The version in each stage."""
        version_at = {tag.commit: version for version, tag in self.versions.items()}
        stages = {}
        for event in self._events():
            version = version_at.get(self.tags[event[0]].commit)
            if version and not event["left"]:
                stages[event["stage"]] = version
            elif stages.get(event["stage"]) == version:
                stages.pop(event["stage"], None)
        return stages

    def _events(self) -> list[re.Match[str]]:
        found = filter(None, map(STAGE_TAG.fullmatch, self.tags))
        return sorted(found, key=lambda event: self.tags[event[0]].seconds)

    def find(self, wanted: str | None) -> str:
        """The version that a version or a stage names, or else the highest."""
        versions = list(self.versions)
        if not versions:
            raise InputError(
                "There are no releases here. In the project, make one with `patsynth release "
                "v1.0.0`, and share its tags with `git push --follow-tags`."
            )
        if wanted is None:
            return versions[-1]
        found = version_name(wanted) if VERSION.fullmatch(wanted) else self.stages.get(wanted)
        if found not in versions:
            known = ", ".join([*versions, *self.stages])
            raise InputError(f"There is no release {wanted!r}. Choose one of: {known}.")
        return found

    def check_unused(self, version: str) -> None:
        if taken := [name for name in _version_tags(version, ARTIFACTS) if name in self.tags]:
            major, minor, _ = max([version, *self.versions], key=_numbers)[1:].split(".")
            raise InputError(
                f"The tag {taken[0]} exists, and a version never changes. Choose a new one, such "
                f"as v{major}.{int(minor) + 1}.0."
            )

    def register(self, version: str, artifacts: Sequence[str], message: str) -> None:
        commit = git(self._repository, "rev-parse", "HEAD")
        self._create([(name, commit, 0) for name in _version_tags(version, artifacts)], message)

    def promote(self, version: str, stage: str) -> None:
        if not STAGE.fullmatch(stage) or VERSION.fullmatch(stage):
            raise InputError(f"{stage!r} cannot be a stage. Use a word in lower case, as in prod.")
        self.find(version)
        if (previous := self.stages.get(stage)) == version:
            return
        events = self._events()
        number = max((int(event["number"] or 0) for event in events), default=0)
        latest = max((self.tags[event[0]].seconds for event in events), default=0)
        steps = [*([(previous, f"{stage}!")] if previous else []), (version, stage)]
        # DVC orders these tags by their second, so no two steps may share one.
        start = max(latest + 1, self._tagger()[1] - 1)
        tags = [
            (f"{artifact}#{move}#{number + 1 + step}", self.versions[moved].commit, start + step)
            for step, (moved, move) in enumerate(steps)
            for artifact in ARTIFACTS
            if f"{artifact}@{moved}" in self.tags
        ]
        self._create(tags, f"Promote {version} to {stage}")

    def _tagger(self) -> tuple[str, int, str]:
        ensure_identity(self._repository)
        who, now, zone = git(self._repository, "var", "GIT_COMMITTER_IDENT").rsplit(" ", 2)
        return who, int(now), zone

    def _create(self, tags: Sequence[tuple[str, str, int]], message: str) -> None:
        """Each is a name, a commit and a time, or 0 for now. All are made, or none."""
        who, now, zone = self._tagger()
        updates = ""
        for name, commit, seconds in tags:
            head = f"object {commit}\ntype commit\ntag {name}\ntagger {who} {seconds or now} {zone}"
            made = git(self._repository, "mktag", stdin=f"{head}\n\n{message}\n")
            updates += f"create refs/tags/{name} {made}\n"
        git(self._repository, "update-ref", "--stdin", stdin=updates)


def _numbers(version: str) -> list[int]:
    return [int(part) for part in version[1:].split(".")]


def _version_tags(version: str, artifacts: Sequence[str]) -> list[str]:
    return [version, *(f"{artifact}@{version}" for artifact in artifacts)]
