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

from patsynth.project import Project, paths
from patsynth.results.landscape.content import content, left_out
from patsynth.results.sort_file import warn_of_difference
from patsynth.results.sorter import Sorter
from patsynth.results.sorting import Sorting
from patsynth.results.terminal import INCOMPLETE
from patsynth.suggest.last_run import last_accuracy
from patsynth_core.errors import InputError
from patsynth_core.storage import load_json
from patsynth_readers import RowStream


def landscape_page(rows: RowStream, sorter: Sorter, title: str, credit: str = "") -> str:
    """Sort the rows, and return the page."""
    sorting = Sorting(rows, sorter)
    if not sorting.documents:
        raise InputError(f"{rows.table.source} has a header but no rows. Export it again.")
    for row in sorting.predicted():
        sorting.count(row)
    warn_of_difference(sorting)
    census = sorting.census
    data = json.dumps(content(census, sorting.documents, sorter.model.embed), separators=(",", ":"))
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
        method=[*sorting.facts(), *_how_sorted(sorter.folder)],
        cautions=list(filter(None, [sorting.difference(), census.caveat])),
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
    record = folder.parent / paths.RELEASE_RECORD
    scores = load_json(record).get("released_model") if record.is_file() else None
    if (project := Project.of_model(folder)) and (accuracy := last_accuracy(project)):
        yield (
            f"Of the labels that the classifier gives, {accuracy.precision:.0%} are right, and it "
            f"finds {accuracy.recall:.0%} of those that apply. {accuracy.measured()}"
        )
    elif scores:
        yield f"Its publisher measured the classifier's micro F1 as {scores['micro_f1']:.2f}."
    else:
        yield "The classifier's accuracy is not known."
