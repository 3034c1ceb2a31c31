"""The content of params.yaml, brought from an older format to this one."""

from contextlib import suppress
from typing import Any

from patsynth.project import paths
from patsynth.project.yaml_files import load_yaml

PARAMS_FORMAT = 3
FORMAT_1_WEIGHTS = [0.03, 0.1, 0.3]


def migrate_params(content: Any) -> Any:
    """Change `content` in place, and return it. Validation names what is malformed."""
    template = load_yaml(paths.TEMPLATE / paths.PARAMS)
    # DVC refuses a pipeline that declares a section which params.yaml lacks.
    for section in template:
        content.setdefault(section, template[section])
    with suppress(AttributeError):
        for study, settings in template["study_settings"].items():
            content["study_settings"].setdefault(study, settings)
    if content["format"] == 1:
        _from_format_1(content)
    if content["format"] in (1, 2):
        _from_format_2(content)
    content["format"] = PARAMS_FORMAT
    return content


def _from_format_1(content: Any) -> None:
    with suppress(AttributeError, TypeError):
        for classifier in content["classifiers"].values():
            if classifier.get("synthetic_weights") == FORMAT_1_WEIGHTS:
                classifier["synthetic_weights"].append(1.0)
    with suppress(AttributeError):
        # 0 was the default, under which every worker used the first GPU.
        if content["executor"].get("gpus_per_cell") == 0:
            content["executor"]["gpus_per_cell"] = None


def _from_format_2(content: Any) -> None:
    """The old defaults become the new ones. The share did not count the second off-topic test."""
    with suppress(AttributeError, TypeError):
        content["data"].pop("multilingual", None)
        for classifier in content["classifiers"].values():
            if classifier.get("off_topic_share") == 0.01:
                classifier["off_topic_share"] = 0.025
            if classifier.get("kind") == "kernel_ridge" and classifier.get("use_codes") is False:
                classifier["use_codes"] = True
