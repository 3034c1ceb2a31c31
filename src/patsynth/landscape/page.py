"""One HTML file with its data, its script and the charting library."""

import gzip
import hashlib
import json
from base64 import b64encode
from collections.abc import Iterator
from datetime import date
from importlib.metadata import distribution
from importlib.resources import files
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from patsynth.landscape.content import content, left_out
from patsynth.project.decisions.following import project_of
from patsynth.project.shipped import last_accuracy
from patsynth.release import layout
from patsynth.sorting.landscape import INCOMPLETE, Landscape
from patsynth.sorting.opening import model_folder, open_sorter
from patsynth.sorting.sort_file import predicted, warn_of_difference
from patsynth_core.errors import InputError
from patsynth_core.storage import load_json
from patsynth_readers import RowStream


def landscape_page(rows: RowStream, folder: Path, title: str, credit: str = "") -> str:
    sorter = open_sorter(folder, embeds_twice=True)
    landscape = Landscape(rows, sorter)
    documents = [landscape.add(each).document for each in predicted(rows, sorter)]
    if not documents:
        raise InputError(f"{rows.table.source} has a header but no rows. Export it again.")
    warn_of_difference(landscape, rows.table.source)
    census = landscape.census
    data = json.dumps(content(census, documents, sorter.model.embed), separators=(",", ":"))
    scripts = [
        (files("plotly") / "package_data" / "plotly.min.js").read_text(encoding="utf-8"),
        (files(__package__) / "templates" / "page.js").read_text(encoding="utf-8"),
    ]
    templates = Environment(
        loader=PackageLoader(__package__), autoescape=True, undefined=StrictUndefined
    )
    return templates.get_template("page.html").render(
        title=title,
        today=f"{date.today():%Y-%m-%d}",
        census=census,
        method=[*landscape.facts(), *_how_sorted(model_folder(folder))],
        cautions=list(filter(None, [landscape.difference(), census.caveat])),
        incomplete=INCOMPLETE,
        left_out=left_out(census),
        credit=credit,
        licence=distribution("plotly").read_text("licenses/LICENSE.txt"),
        data=b64encode(gzip.compress(data.encode(), 6, mtime=0)).decode(),
        scripts=scripts,
        hashes=[b64encode(hashlib.sha256(each.encode()).digest()).decode() for each in scripts],
    )


def _how_sorted(folder: Path) -> Iterator[str]:
    about = load_json(folder / "model.json")["about"]
    basis = f"{count:,} labelled patents and " if (count := about["training_patents"]) else ""
    helped = ", with training data from a language model" if about.get("uses_llm") else ""
    yield (
        "A classifier sorted all that no person decided. "
        f"It learned from {basis}the labels' names{helped}."
    )
    record = folder.parent / layout.RECORD
    scores = load_json(record).get("released_model") if record.is_file() else None
    if (root := project_of(folder)) and (accuracy := last_accuracy(root)):
        yield (
            f"Of the labels that the classifier gives, {accuracy.precision:.0%} are right, and it "
            f"finds {accuracy.recall:.0%} of those that apply. {accuracy.measured()}"
        )
    elif scores:
        yield f"Its publisher measured the classifier's micro F1 as {scores['micro_f1']:.2f}."
    else:
        yield "The classifier's accuracy is not known."
