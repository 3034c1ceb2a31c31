"""One step from a finished run to a tagged release. Until the tags exist, it can be repeated."""

from collections.abc import Iterator
from pathlib import Path

from patsynth.project import Project, paths
from patsynth.project.scaffold import TEMPLATE_FILES
from patsynth.project.tools import dvc, ensure_identity, git
from patsynth.release import layout
from patsynth.release.building import artifacts, build
from patsynth.release.checks import (
    check_nothing_is_overwritten,
    check_own_texts,
    check_project,
    commit_with_a_key,
    exports_in_history,
    has_shared_remote,
)
from patsynth.release.contents import Contents, ReleaseOptions, gather
from patsynth.release.record import Summary, write_pointer
from patsynth.release.screening import REASONS
from patsynth.release.tags import Registry, version_name
from patsynth_core.files import replacing
from patsynth_core.progress import note

OWN_FILES = (
    *map(Path, TEMPLATE_FILES),
    paths.METRICS,
    paths.PROMPTS,
    paths.INPUT.with_suffix(".dvc"),
    layout.POINTER,
)


def make_release(project: Project, typed: str, options: ReleaseOptions) -> list[str]:
    """Returns what to tell the user."""
    version, _ = version_name(typed), project.params
    registry = Registry(project.folder)
    registry.check_unused(version)
    check_project(project)
    contents = gather(project, options)
    check_own_texts(contents)

    with replacing(project / layout.FOLDER) as draft:
        summary = build(draft, contents, version)
        # Building takes a while, in which a file may have been saved there.
        check_nothing_is_overwritten(project)
        _take_out_of_git(project)
        write_pointer(project, summary)
    dvc(project.folder, "add", "--quiet", layout.FOLDER.name)
    message = f"Release {version}: {summary.verdicts}"
    _commit_own_files(project, message)
    registry.register(version, artifacts(contents), message)

    if exports := exports_in_history(project, contents.real):
        note(
            f"Warning: git's history holds real patents, in {', '.join(exports)}. Whoever can "
            "clone this repository can read them."
        )
    if commit := commit_with_a_key(project):
        note(
            f"Warning: in the commit {commit}, .dvc/config may hold a key. Whoever can clone this "
            "repository can read it, so replace that key before you push."
        )
    steps = ["dvc push --all-tags", "git push --follow-tags"]
    if not has_shared_remote(project):
        note(
            f"Warning: {version} names no remote, since none is set in .dvc/config. `patsynth "
            "pull` finds one that is added later, but plain `dvc get --rev` then needs "
            "`--remote storage --remote-config url=URL`."
        )
        steps[:0] = ["dvc remote add --default storage URL", "git commit -m Remote .dvc/config"]
    return [*_described(contents, version, summary), "", "Next:", *(f"  {step}" for step in steps)]


def _take_out_of_git(project: Project) -> None:
    """DVC cannot store a folder that git tracks, like the release in patsynth's own clone."""
    if git(project.folder, "ls-tree", "HEAD", "--", folder := layout.FOLDER.name):
        ensure_identity(project.folder)
        git(project.folder, "rm", "-r", "--quiet", "--force", "--ignore-unmatch", "--", folder)
        git(project.folder, "commit", "--quiet", "--message=Keep releases in DVC", "--", folder)


def _commit_own_files(project: Project, message: str) -> None:
    """Whatever else is staged stays staged."""
    ensure_identity(project.folder)
    files = [str(path) for path in OWN_FILES if (project / path).exists()]
    git(project.folder, "add", "--force", "--", *files)
    # An upgrade deletes the pointer to the inputs, which must not live on in the tag.
    files += git(
        project.folder, "ls-tree", "--name-only", "HEAD", *map(str, OWN_FILES)
    ).splitlines()
    git(project.folder, "commit", "--quiet", "--allow-empty", f"--message={message}", "--", *files)


def _described(contents: Contents, version: str, summary: Summary) -> Iterator[str]:
    options, card = contents.options, layout.FOLDER / layout.MODEL / layout.CARD
    corpus = f"{len(contents.rows):,} synthetic patents" if contents.rows else "no corpus"
    held = f"{corpus} and no model" if options.corpus_only else f"the model and {corpus}"
    yield f"Released {version} in {layout.FOLDER}/: {held}. Verdict: {summary.verdicts}."
    yield from (
        f"Dropped {count:,} that {REASONS[name]}." for name, count in contents.dropped.items()
    )
    if {"paraphrase", "rare_word"} & set(contents.dropped):
        yield "--with-paraphrases keeps the rewordings and the rows with rare words."
    if count := len(contents.model_labelled):
        yield f"{layout.MODEL_LABELS} has the ids of {count:,} real patents, with a model's labels."
    if summary.micro_f1 is not None:
        own = contents.metrics["best"]
        yield (
            f"Its micro F1 is {summary.micro_f1:.3f} and its macro F1 {summary.macro_f1:.3f}. Your "
            f"own model has {own['micro_f1']:.3f} and {own['macro_f1']:.3f}."
        )
    if options.with_patents:
        vectors = "" if options.corpus_only else ", and the model their vectors and labels"
        yield f"As you asked, it holds the ids of your patents{vectors}."
    elif not options.corpus_only:
        yield f"The model has no patent's vector, id or rare word. {card} says what it can reveal."
