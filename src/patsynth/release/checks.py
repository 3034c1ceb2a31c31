"""What must hold before a run is released. Messages name files and ids, and quote no patent."""

import re
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import urlsplit

from dvc.exceptions import DvcException
from dvc.repo import Repo

from patsynth import project
from patsynth.project.code import code_digests
from patsynth.project.tools import git
from patsynth.release import layout
from patsynth.release.contents import Contents
from patsynth.release.real_text import RealText
from patsynth_core.errors import InputError
from patsynth_readers.formats import FORMATS

SECRET_OPTION = re.compile(
    r"(?!ask_).*(secret|password|passphrase|token$|account_key|connection_s)"
)
RUN_AGAIN = "Run `patsynth run`, look at its verdict, and release again."


def check_project() -> bool:
    """Returns whether a default remote is set in the file that git shares."""
    if not project.METRICS.exists() or not project.MODEL.exists():
        raise InputError(f"There is no finished run here. {RUN_AGAIN}")
    if layout.FOLDER.exists() and not layout.POINTER.exists():
        raise InputError(f"A release would overwrite {layout.FOLDER}: move it somewhere else.")
    try:
        with Repo() as repo:
            _check_private_outputs(repo)
            _check_no_secrets(shared := repo.config.read("repo"))
            _check_current(repo)
    except DvcException as error:
        raise InputError(f"DVC cannot tell whether the run is current: {error}") from error
    return bool(shared.get("core", {}).get("remote"))


def _check_current(repo: Repo) -> None:
    changed = [
        stage
        for stage, changes in repo.status(check_updates=False).items()
        if changes != ["always changed"] and stage != str(layout.POINTER)
    ]
    if changed:
        raise InputError(f"The run is stale: {', '.join(changed)} changed since. {RUN_AGAIN}")
    for path, digest in code_digests().items():
        if not path.exists() or path.read_text() != digest:
            raise InputError(f"The run is stale: patsynth itself changed since. {RUN_AGAIN}")


def _check_private_outputs(repo: Repo) -> None:
    for out in repo.index.outs:
        path = Path(out.fs_path).relative_to(repo.root_dir) if out.is_in_repo else None
        ours = (out.stage.cmd or "").startswith("patsynth") or path == project.INPUT
        if ours and out.use_cache and out.can_push:
            raise InputError(
                f"`dvc push` would upload {path}, which holds real patents or what was made from "
                f"them. Give it `push: false` in {out.stage.relpath}."
            )


def _check_no_secrets(config: dict[str, dict[str, dict[str, str]]]) -> None:
    for name, remote in config.get("remote", {}).items():
        secrets = [
            option
            for option, value in remote.items()
            if SECRET_OPTION.match(option) or (option == "url" and urlsplit(value).password)
        ]
        if secrets:
            raise InputError(
                f".dvc/config is committed, but the {secrets[0]} of the remote {name} in it is "
                "secret. Delete that line, and set it with `dvc remote modify --local`."
            )


def check_own_texts(contents: Contents) -> None:
    """What the user wrote is published as it is, so it may not quote a patent."""
    if place := next(_places_with_real_text(contents), None):
        raise InputError(
            f"{place} holds text of a real patent, and would be published. Take that text out. "
            f"{RUN_AGAIN}"
        )


def _places_with_real_text(contents: Contents) -> Iterator[str]:
    real, prepared = contents.real, contents.prepared
    for path in filter(Path.is_file, project.PROMPTS.rglob("*")):
        text = path.read_text(encoding="utf-8", errors="replace")
        if real.has_run(text) or real.has_phrase(text):
            yield str(path)
    if any(real.has_phrase(each.id) for each in (*prepared.split.documents, *prepared.pool)):
        yield "The column of ids"
    texts = {
        str(project.PARAMS): project.PARAMS.read_text(encoding="utf-8", errors="replace"),
        **{f"The description of label {each.id}": each.description for each in prepared.taxonomy},
        **{f"The finding of {name}": each for name, each in contents.findings.items()},
    }
    yield from (place for place, text in texts.items() if real.has_run(text))


def exports_in_history(real: RealText) -> list[str]:
    """Files of patents that the user once committed, and that `git push` would send along."""
    inputs = [
        str(path) for path in project.INPUT.rglob("*") if path.is_file() and path.stat().st_size
    ]
    copies = git(Path(), "hash-object", "--stdin-paths", stdin="\n".join(inputs)).split()
    found = []
    for line in git(Path(), "rev-list", "--objects", "HEAD").splitlines():
        blob, _, name = line.partition(" ")
        if Path(name).suffix.lower() in FORMATS and (
            blob in copies or real.has_run(git(Path(), "cat-file", "-p", blob))
        ):
            found.append(name)
    return list(dict.fromkeys(found))
