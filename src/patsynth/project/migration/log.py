"""Entries of the log of decisions, brought from version 1 to this one."""

from typing import Any

from patsynth_core.memo import content_key


def migrate_entry(content: dict[str, Any]) -> dict[str, Any]:
    """Return a line of version 1 as one of version 2.

    Version 1 could replace a decision's patent by the one that a later reader found in its row,
    which was at times another patent. Those replacements are dropped, so each decision is on the
    patent that it was made on.
    """
    entry = {key: each for key, each in content.items() if key not in ("reader", "reread")}
    entry["files"] = entry.pop("sheets", [])
    kinds = {each["kind"] for each in entry.get("edits", ())}
    if entry.get("decisions") or any(each.get("added_as") for each in entry["files"]):
        entry["action"] = "import" if entry["files"] else "page"
    elif kinds and "imply" not in kinds:
        entry["action"] = "edit"
    return entry | {"id": content_key(content)[:16]}
