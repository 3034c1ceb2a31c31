"""YAML files that people edit, read and written with their comments."""

from copy import deepcopy
from functools import lru_cache
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from patsynth_core.errors import SettingsError
from patsynth_core.files import replacing


def load_yaml(path: Path, *, with_comments: bool = True) -> Any:
    try:
        return YAML().load(path) if with_comments else deepcopy(_plain(path.read_bytes()))
    except YAMLError as error:
        raise SettingsError(f"{path} is not valid YAML. Correct it here:\n{error}") from error


@lru_cache(maxsize=8)
def _plain(content: bytes) -> Any:
    """Every stage reads the same two files, and parsing them takes longer than some stages."""
    return YAML(typ="safe").load(content)


def save_yaml(path: Path, content: Any) -> None:
    yaml = YAML()
    yaml.width = 100
    yaml.indent(sequence=4, offset=2)
    yaml.representer.add_representer(
        type(None), lambda writer, _: writer.represent_scalar("tag:yaml.org,2002:null", "null")
    )
    with replacing(path) as draft, draft.open("w", encoding="utf-8", newline="\n") as file:
        yaml.dump(content, file)
