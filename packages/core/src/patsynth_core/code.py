"""The installed code, as something that results can depend on."""

import hashlib
from collections.abc import Collection
from importlib.util import find_spec
from pathlib import Path


def code_digest(name: str, without: Collection[str] = ()) -> str:
    """A digest of a module, or of a package less the files and folders named in `without`."""
    spec, digest = find_spec(name), hashlib.sha256()
    if not (spec and spec.origin):
        raise ModuleNotFoundError(name)
    origin = Path(spec.origin)
    for path in sorted(origin.parent.rglob("*")) if spec.submodule_search_locations else [origin]:
        inner = path.relative_to(origin.parent)
        if path.is_file() and {"__pycache__", *without}.isdisjoint(inner.parts):
            digest.update(inner.as_posix().encode() + path.read_bytes())
    return digest.hexdigest()
