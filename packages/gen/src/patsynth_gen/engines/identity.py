"""Which model a reply came from, where the model's name alone does not say.

Servers are never asked who they are. A generator's name stands for its server, so replies follow
it to a new URL, and the memo records where each name was last used.
"""

import json
from pathlib import Path
from typing import NamedTuple

from patsynth_core.embeddings import embedder_files
from patsynth_core.engine_settings import EngineSettings
from patsynth_core.files import file_digest
from patsynth_core.memo import Memo, content_key

KIND = "identity"


class Identity(NamedTuple):
    """`inherits` says whether it may take over replies that were stored without an identity."""

    name: str | None
    inherits: bool = False


def identify(settings: EngineSettings, memo: Memo) -> Identity:
    if settings.identity:
        return Identity(settings.identity)
    if settings.engine == "server":
        return _server_identity(settings, memo)
    if not Path(settings.model).is_dir():
        return Identity(None)
    digest, key = folder_digest(Path(settings.model), memo), content_key("first", settings.model)
    if (first := memo.get(KIND, key)) is None:
        memo.put(KIND, [(key, first := digest.encode())])
    return Identity(digest, inherits=first == digest.encode())


def folder_digest(folder: Path, memo: Memo) -> str:
    """A digest of a model's files. Each is read again only after it was written to."""
    digests = {}
    for name in embedder_files(folder):
        status = (folder / name).stat()
        key = content_key(status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
        if (digest := memo.get("digest", key)) is None:
            digest = bytes.fromhex(file_digest(folder / name))
            memo.put("digest", [(key, digest)])
        digests[name.as_posix()] = digest.hex()
    return content_key(digests)


def _server_identity(settings: EngineSettings, memo: Memo) -> Identity:
    if (place := settings.place) is None:
        return Identity(None)
    key, url = content_key("servers", settings.model), settings.url
    with memo.turn_with(f"the list of servers for {settings.model}"):
        known: dict[str, list[str]] = json.loads(memo.get(KIND, key) or "{}")
        own, last_url = known.pop(place.name, (None, None))
        # The identities of the other generators, by where each is now.
        others = [(each, place.urls.get(name, at)) for name, (each, at) in known.items()]
        # Two generators shared a server, and this one has left the other behind.
        parted = last_url != url and any(
            each == own and at != url and place.urls.get(name) == at
            for name, (each, at) in known.items()
        )
        if own is None or parted:
            is_taken = any(each == place.name for each, _ in others)
            new = content_key(place.name, url) if is_taken else place.name
            own = next((each for each, at in others if at == url), new)
        memo.put(KIND, [(key, json.dumps(known | {place.name: [own, url]}).encode())])
    return Identity(own, inherits=not place.has_earlier_twin)
