"""What `patsynth init` was asked for, checked and written into a new project."""

from collections.abc import Mapping, Sequence
from contextlib import chdir
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from patsynth import project
from patsynth.project import presets
from patsynth.project.decisions.recording import recording
from patsynth.project.inputs import copy_in, read_files, understood
from patsynth.project.params import editing, load_params, read_settings
from patsynth.project.scaffold import check_free, new_project
from patsynth.project.uses import apply_uses, destinations
from patsynth_core.errors import InputError
from patsynth_readers import read_synthetic
from patsynth_readers.model_labels import read_model_labels
from patsynth_readers.settings import DataSettings

SUPPLIED = "supplied"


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


def create_project(folder: Path, options: InitOptions) -> list[str]:
    """Returns what was understood. Nothing is left behind if a file cannot be read."""
    check_free(folder)
    data = _data_settings(options)
    engine = {"url": options.url, "model": options.model}
    supplied = None if options.uses else options.synthetic or options.model_labelled
    preset = options.preset or presets.default_preset(**engine, synthetic=supplied)
    with new_project(folder) as draft, editing(draft / project.PARAMS) as params:
        lines = _read_everything(data, options, draft / project.memo_path())
        presets.apply_preset(params, preset, **engine)
        apply_uses(params, options.uses, options.label_budget)
        if options.model_labelled:
            params["llm"]["model_labelled"] = copy_in(options.model_labelled, draft)
        presets.switch_on(params, options.studies)
        params["grid"]["metric"] = f"{options.metric}_f1"
        if options.multilingual:
            presets.use_multilingual_embedder(params)
        params["data"]["read"].update(data.read.model_dump(exclude_defaults=True))
        for role in ("documents", "unlabelled"):
            params["data"][role].extend(copy_in(each, draft) for each in getattr(data, role))
        for role in ("labels", "validation", "test"):
            if source := getattr(data, role):
                params["data"][role] = copy_in(source, draft)
        if options.synthetic:
            params["generators"].insert(0, SUPPLIED, {"file": copy_in(options.synthetic, draft)})
            params["grid"]["generators"].append(SUPPLIED)
    if data.documents:
        with chdir(folder), recording() as recorder:
            lines += recorder.lines
    if (made := load_params(folder / project.PARAMS)).studies:
        from patsynth_experiment.studies.overview import overview

        lines += overview(made)
    return [*lines, *destinations(made), f"Made the project {folder} with the {preset} preset."]


def _data_settings(options: InitOptions) -> DataSettings:
    if not options.documents and any(
        (options.labels, options.validation, options.test, options.unlabelled)
    ):
        raise InputError(
            "Without --documents the project uses the demo corpus, which brings its own labels, "
            "validation, test and unlabelled patents. Name your labelled patents with --documents."
        )
    return DataSettings(
        documents=list(options.documents),
        labels=options.labels,
        validation=options.validation,
        test=options.test,
        unlabelled=list(options.unlabelled),
        multilingual=options.multilingual,
        read=read_settings(
            columns=options.columns,
            sheet=options.sheet,
            labels_from_codes=options.labels_from_codes,
            unlabelled_rows="negatives" if options.negatives else None,
        ),
    )


def _read_everything(data: DataSettings, options: InitOptions, memo: Path) -> list[str]:
    if data.documents:
        inputs = read_files(data, memo)
        taxonomy, lines = inputs.taxonomy, understood(inputs)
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
    return lines
