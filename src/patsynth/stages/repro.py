"""`dvc repro`, with our stages in one worker process.

DVC still decides what is stale, locks, caches and writes dvc.lock. It has no public way to run a
stage otherwise than in a shell, so its `cmd_run` is replaced while it works. So are two
functions that repeat slow work, one that starts a user's stage, and the names in its run cache.
"""

import json
import logging
import os
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, redirect_stdout, suppress
from copy import deepcopy
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

import click

from patsynth.project import Project
from patsynth.project.pipeline import call_in
from patsynth.project.tools import stage_environment
from patsynth.stages import STAGES
from patsynth.stages.worker import Worker
from patsynth_core.errors import PatsynthError

# Anything else after the stage's name needs a shell.
PLAIN_ARGUMENTS = re.compile(r"[\w .-]*")
DIGITS = 16
# DVC imports these as it opens the pipeline, which must wait for `first`.
IMPORTED_MEANWHILE = ("networkx", "pyparsing", "flufl.lock", "scmrepo.git", "dvc.parsing")


def reproduce(project: Project, *targets: str, first: Callable[[], object] | None = None) -> None:
    """Bring stages up to date. `first` runs before them in the worker, while DVC is imported."""
    with redirect_stdout(sys.stderr), ExitStack() as stack:
        worker = Worker()
        stack.callback(worker.stop)
        if first:
            worker.begin(first)
        import dvc.dependency.param
        import dvc.stage.run
        from dvc.logger import set_loggers_level
        from dvc.repo import Repo, lock_repo

        if first:
            for name in IMPORTED_MEANWHILE:
                with suppress(ImportError):
                    import_module(name)
            worker.wait()
        in_worker = partial(_run_command, project, worker, dvc.stage.run.cmd_run)
        stack.enter_context(_replaced(dvc.stage.run, "cmd_run", in_worker))
        starting = partial(dvc.stage.run._run, stdout=2)
        stack.enter_context(_replaced(dvc.stage.run, "_run", starting))
        reading = partial(_parsed_once, dvc.dependency.param.load_path, {})
        stack.enter_context(_replaced(dvc.dependency.param, "load_path", reading))
        stack.enter_context(set_loggers_level(logging.WARNING))
        with (
            _explained_errors(),
            Repo(str(project.folder)) as repo,
            lock_repo(repo),
            _one_write_of_the_lock(),
        ):
            _drop_torn_claims(Path(repo.tmp_dir or repo.root_dir) / "rwlock")
            _shorten_names(repo.stage_cache)
            repo.reproduce(list(targets), run_env=stage_environment())


def _shorten_names(run_cache: Any) -> None:
    """Two whole digests would take 128 of the 260 characters that Windows allows a path."""
    folder_of, path_of = run_cache._get_cache_dir, run_cache._get_cache_path
    run_cache._get_cache_dir = lambda key: folder_of(key[:DIGITS])
    run_cache._get_cache_path = lambda key, value: path_of(key, value[:DIGITS])


def _drop_torn_claims(path: Path) -> None:
    """DVC rewrites its list of the files in use in place, and refuses one that a kill cut short."""
    try:
        json.loads(path.read_bytes())
    except (FileNotFoundError, ValueError):
        path.unlink(missing_ok=True)


@contextmanager
def _replaced(owner: object, name: str, value: object) -> Iterator[None]:
    before = getattr(owner, name)
    setattr(owner, name, value)
    try:
        yield
    finally:
        setattr(owner, name, before)


def _parsed_once(
    parse: Callable[..., Any], parsed: dict[object, Any], path: str, fs: Any, **options: Any
) -> Any:
    """DVC parses params.yaml six times for each stage."""
    if (key := (path, fs.read_bytes(path))) not in parsed:
        parsed[key] = parse(path, fs, **options)
    return deepcopy(parsed[key])


@contextmanager
def _one_write_of_the_lock() -> Iterator[None]:
    """DVC rewrites dvc.lock after each stage. After a kill, its run cache has those that ended."""
    from dvc.stage import PipelineStage

    ended: dict[str, list[Any]] = {}

    def remember(stage: Any, **_: object) -> None:
        ended.setdefault(stage.path, []).append(stage)

    try:
        with _replaced(PipelineStage, "dump", remember):
            yield
    finally:
        for stages in ended.values():
            stages[0].dvcfile.dump_stages(stages, update_pipeline=False)


def _run_command(
    project: Project, worker: Worker, in_shell: Callable[..., None], stage: Any, **options: Any
) -> None:
    click.echo(f"[{stage.addressing}] {stage.desc or stage.cmd}", err=True)
    name, rest = call_in(stage.cmd) or (None, "")
    if (
        name in STAGES
        and PLAIN_ARGUMENTS.fullmatch(rest)
        and Path(stage.wdir).samefile(project.folder)
    ):
        environment = {"DVC_ROOT": stage.repo.root_dir, **options["run_env"]}
        worker.call(_run_stage, project, name, rest.split(), environment)
    else:
        worker.stop()
        in_shell(stage, **options)


def _run_stage(
    project: Project, name: str, arguments: list[str], environment: dict[str, str]
) -> None:
    from patsynth.stages.runner import run_stage

    os.environ.update(environment)
    run_stage(project, name, arguments)


@contextmanager
def _explained_errors() -> Iterator[None]:
    from dvc.exceptions import DvcException

    try:
        yield
    except DvcException as error:
        if isinstance(error.__cause__, PatsynthError):
            raise error.__cause__ from None
        causes: list[str] = []
        cause: BaseException | None = error
        while cause:
            causes.append(str(cause))
            cause = cause.__cause__
        raise PatsynthError(": ".join(causes)) from error
