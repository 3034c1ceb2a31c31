"""What `patsynth init` was asked for, checked and written into a new project."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from patsynth.project import Project, input_files, paths, presets
from patsynth.project.corpus_origin import stated_terms
from patsynth.project.params import editing, read_settings
from patsynth.project.scaffold import check_free, new_project
from patsynth.project.uses import apply_uses, destinations
from patsynth_core.errors import InputError, SettingsError
from patsynth_core.extras import has_extra
from patsynth_core.label_names import says_something
from patsynth_core.queries import check_queries
from patsynth_core.taxonomy import Taxonomy
from patsynth_readers import Inputs, is_hub_name, read_inputs, read_synthetic
from patsynth_readers.labels import LabelMatcher
from patsynth_readers.model_labels import read_model_labels
from patsynth_readers.phrases import listed
from patsynth_readers.settings import DataSettings, ReadSettings

SUPPLIED, TOPICS = "supplied", "topics.csv"
RECORDED_ONLY = "It uses an LLM's recorded answers. With patsynth[local], a small one writes too."


@dataclass(frozen=True, kw_only=True)
class InitOptions:
    preset: str | None
    documents: Sequence[str]
    labels: str | None
    validation: str | None
    test: str | None
    unlabelled: Sequence[str]
    synthetic: str | None
    url: str | None
    model: str | None
    columns: Mapping[str, str]
    sheet: str | None
    labels_from_codes: str | None
    negatives: bool
    multilingual: bool
    metric: str
    studies: Sequence[str]
    uses: Sequence[str]
    label_budget: int | None
    model_labelled: str | None
    recall: float | None
    screen: str | None
    embedder: str | None


def create_project(
    folder: Path,
    options: InitOptions,
    write_topics: Callable[[InitOptions, ReadSettings, Path], list[str]],
) -> tuple[list[str], str]:
    """Make the project, and return what was understood and its preset.

    `write_topics` makes a taxonomy where there is only an export, and returns lines about it.
    Nothing is left behind if a file cannot be read.
    """
    check_free(folder)
    data = _data_settings(options)
    engine = {"url": options.url, "model": options.model}
    supplied = None if options.uses else options.synthetic or options.model_labelled
    is_cold = not (data.is_demo or data.documents)
    # The small LLM takes minutes and has not been shown to help, so it runs only when asked for.
    wants_llm = data.is_demo or options.uses or (options.studies and not is_cold)
    without_llm = bool(supplied) or not wants_llm
    preset = options.preset or presets.default_preset(**engine, without_llm=without_llm)
    uses = options.uses or (["query", "label"] if is_cold and presets.GENERATORS[preset] else [])
    with new_project(folder) as draft, editing(draft / paths.PARAMS) as params:
        proposed = []
        if is_cold and not options.labels:
            proposed = write_topics(options, data.read, draft / TOPICS)
            data = data.model_copy(update={"labels": str(draft / TOPICS)})
        taxonomy, lines = _read_everything(data, options, Project(draft).memo_path)
        lines += proposed
        params["screening"].update(_screening(options, taxonomy))
        presets.apply_preset(params, preset, **engine)
        apply_uses(params, uses, options.label_budget)
        if options.model_labelled:
            params["llm"]["model_labelled"] = _copy_in(options.model_labelled, draft)
        own = options.uses or options.model or options.synthetic or options.model_labelled
        if data.is_demo and preset == "laptop" and not own:
            writes_too = bool(options.preset) or has_extra("local")
            presets.add_recorded_answers(params, writes_too=writes_too)
            lines += [] if writes_too else [RECORDED_ONLY]
        presets.switch_on(params, options.studies)
        params["grid"]["metric"] = f"{options.metric}_f1"
        embedder = presets.embedder_named(options.embedder, multilingual=options.multilingual)
        presets.choose_embedder(params, embedder)
        params["data"]["read"].update(data.read.model_dump(exclude_defaults=True))
        for role in ("documents", "unlabelled"):
            params["data"][role].extend(_copy_in(each, draft) for each in getattr(data, role))
        for role in ("labels", "validation", "test"):
            if source := getattr(data, role):
                params["data"][role] = _copy_in(source, draft)
        (draft / TOPICS).unlink(missing_ok=True)
        if options.synthetic:
            entry = {"file": _copy_in(options.synthetic, draft)}
            params["generators"].insert(0, SUPPLIED, entry | stated_terms(Path(options.synthetic)))
            params["grid"]["generators"].append(SUPPLIED)
    if (made := Project(folder).params).studies:
        from patsynth_experiment.studies.overview import overview

        lines += overview(made)
    if not has_extra("local"):
        from patsynth_experiment.needs import missing_extras

        lines += (f"Warning: {each}" for each in missing_extras(made))
    return [*lines, *destinations(made)], preset


def _copy_in(source: str, folder: Path) -> str:
    """Copy a file or folder to the project's inputs. Returns how params.yaml names it."""
    if is_hub_name(source):
        return source
    name = input_files.place_for(Project(folder), Path(source))
    input_files.copy(Path(source), folder / name)
    return name


def _data_settings(options: InitOptions) -> DataSettings:
    others = (options.labels, options.validation, options.test, options.unlabelled)
    is_held_out = options.validation or options.test or options.labels_from_codes
    can_start_cold = options.unlabelled and (options.labels or not is_held_out)
    if not options.documents and any(others) and not can_start_cold:
        raise InputError(
            "Name your labelled patents with --documents. To start without any, give an export "
            "with --unlabelled, and your taxonomy with --labels if you have one."
        )
    return DataSettings(
        documents=list(options.documents),
        labels=options.labels or (TOPICS if can_start_cold and not options.documents else None),
        validation=options.validation,
        test=options.test,
        unlabelled=list(options.unlabelled),
        read=read_settings(
            columns=options.columns,
            sheet=options.sheet,
            labels_from_codes=options.labels_from_codes,
            unlabelled_rows="negatives" if options.negatives else None,
        ),
    )


def _read_everything(
    data: DataSettings, options: InitOptions, memo: Path
) -> tuple[Taxonomy, list[str]]:
    if not data.is_demo:
        inputs = read_inputs(
            documents=data.documents,
            labels=data.labels,
            validation=data.validation,
            test=data.test,
            unlabelled=data.unlabelled,
            settings=data.read,
            memo=memo,
        )
        taxonomy, lines = inputs.taxonomy, inputs.lines()
        check_queries(taxonomy, data.labels or "")
        if not data.documents:
            _check_cold_start(inputs, options)
        if source := options.model_labelled:
            known = list(chain(*inputs.labelled, inputs.validation, inputs.test, inputs.unlabelled))
            patents, warnings = read_model_labels(source, data.read, taxonomy, known)
            lines.append(f"{source}: {len(patents):,} model-labelled patents to judge.")
            lines += (f"Warning: {warning}" for warning in warnings)
        if "label" in options.uses and not inputs.unlabelled:
            raise InputError("--use label needs patents to label: name them with --unlabelled.")
    else:
        from patsynth_readers.demo.labels import demo_taxonomy

        taxonomy = demo_taxonomy()
        lines = [f"The demo corpus: US medical technology patents, with {len(taxonomy)} labels."]
    if synthetic := options.synthetic:
        rows = read_synthetic(synthetic, data.read, taxonomy)
        lines.append(f"{synthetic}: {len(rows):,} synthetic documents to filter and judge.")
    return taxonomy, lines


def _check_cold_start(inputs: Inputs, options: InitOptions) -> None:
    if not inputs.unlabelled:
        raise InputError(f"{listed(options.unlabelled)} has no patent to sort. Export it again.")
    taxonomy = inputs.taxonomy
    bare = [x for x in taxonomy.leaves if not (says_something(taxonomy[x]) or taxonomy[x].query)]
    # Screening for one label can begin anywhere, and learns from the first relevant patent on.
    is_screening = options.recall and len(taxonomy) == 1
    if 2 * len(bare) > len(taxonomy.leaves) and not (options.model_labelled or is_screening):
        raise InputError(
            f"With no labelled patent, sorting starts from what the labels say, but {listed(bare)} "
            f"in {options.labels} say nothing about a subject. Add a column `name`, "
            "`description` or `query`, or give some labelled patents with --documents."
        )


def _screening(options: InitOptions, taxonomy: Taxonomy) -> dict[str, object]:
    if options.screen is None:
        return {"recall": options.recall}
    if options.recall is None:
        raise SettingsError("--screen needs --recall R, such as 0.95.")
    return {"recall": options.recall, "label": LabelMatcher(taxonomy).one(options.screen)}
