"""One step from a finished run to a tagged release. Until the tags exist, it can be repeated."""

from pathlib import Path

from patsynth import project
from patsynth.project.params import load_params
from patsynth.project.scaffold import TEMPLATE_FILES
from patsynth.project.tools import dvc, ensure_identity, git
from patsynth.release import layout
from patsynth.release.building import artifacts, build
from patsynth.release.checks import check_own_texts, check_project, exports_in_history
from patsynth.release.contents import Contents, gather
from patsynth.release.record import write_pointer
from patsynth.release.screening import REASONS
from patsynth.release.tags import Registry, version_name
from patsynth_core.files import replacing
from patsynth_core.progress import note

OWN_FILES = (
    *map(Path, (*TEMPLATE_FILES, "dvc.lock")),
    project.METRICS,
    project.PROMPTS,
    project.INPUT.with_suffix(".dvc"),
    layout.POINTER,
)


def make_release(typed: str, *, with_paraphrases: bool, licence: str | None) -> list[str]:
    """Returns what to tell the user."""
    version, params = version_name(typed), load_params()
    registry = Registry(Path())
    registry.check_unused(version)
    has_remote = check_project()
    contents = gather(params, with_paraphrases=with_paraphrases)
    check_own_texts(contents)

    with replacing(layout.FOLDER) as draft:
        summary = build(draft, contents, version, licence)
        write_pointer(summary)
    dvc(Path(), "add", "--quiet", layout.FOLDER.name)
    message = f"Release {version}: {summary.verdict}"
    _commit_own_files(message)
    registry.register(version, artifacts(contents), message)

    if exports := exports_in_history(contents.real):
        note(
            f"Warning: git's history holds real patents, in {', '.join(exports)}. Whoever can "
            "clone this repository can read them."
        )
    steps = ["dvc push --all-tags", "git push --follow-tags"]
    if not has_remote:
        note(
            f"Warning: {version} names no remote, since none is set in .dvc/config. `patsynth "
            "pull` finds one that is added later, but plain `dvc get --rev` then needs "
            "`--remote storage --remote-config url=URL`."
        )
        steps[:0] = ["dvc remote add --default storage URL", "git commit -m Remote .dvc/config"]
    return [*_described(contents, version), "", "Next:", *(f"  {step}" for step in steps)]


def _commit_own_files(message: str) -> None:
    """Whatever else is staged stays staged."""
    ensure_identity(Path())
    paths = [str(path) for path in OWN_FILES if path.exists()]
    git(Path(), "add", "--force", "--", *paths)
    git(Path(), "commit", "--quiet", "--allow-empty", f"--message={message}", "--", *paths)


def _described(contents: Contents, version: str) -> list[str]:
    card = layout.FOLDER / layout.MODEL / layout.CARD
    held = f"{len(contents.rows):,} synthetic patents" if contents.rows else "no corpus"
    return [
        f"Released {version} in {layout.FOLDER}/: the model and {held}. "
        f"Verdict: {contents.metrics['verdict']}.",
        *(f"Dropped {count:,} that {REASONS[name]}." for name, count in contents.dropped.items()),
        *(["--with-paraphrases keeps the rewordings."] if "paraphrase" in contents.dropped else []),
        f"The model holds vectors of real patents: read {card} before you share it.",
    ]
