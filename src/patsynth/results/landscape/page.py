"""One HTML file with its data, its script and the charting library."""

import gzip
import hashlib
import json
from base64 import b64encode
from datetime import date
from importlib.metadata import distribution
from importlib.resources import files

from jinja2 import Environment, PackageLoader, StrictUndefined

from patsynth.results.findings import findings, method
from patsynth.results.landscape.analyst_notes import AnalystNotes
from patsynth.results.landscape.content import content, left_out
from patsynth.results.sorting import Sorting


def landscape_page(sorting: Sorting, title: str, notes: AnalystNotes, credit: str = "") -> str:
    census, sorter = sorting.census, sorting.sorter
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
        notes=notes,
        findings=findings(sorting),
        method=method(sorting),
        caution=sorting.difference(),
        changes=census.change_tables(),
        left_out=left_out(census),
        credit=credit,
        licence=distribution("plotly").read_text("licenses/LICENSE.txt"),
        data=b64encode(gzip.compress(data.encode(), 6, mtime=0)).decode(),
        scripts=scripts,
        hashes=[b64encode(hashlib.sha256(each.encode()).digest()).decode() for each in scripts],
    )
