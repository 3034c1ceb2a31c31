"""The prompts, and the review page."""

from jinja2 import Environment, PackageLoader, StrictUndefined, select_autoescape

from patsynth_draft.formulas import as_html, readable

_environment = Environment(
    loader=PackageLoader("patsynth_draft", "templates"),
    autoescape=select_autoescape(["html"]),
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_environment.filters.update(formulas=as_html, readable=readable)


def render(name: str, /, **values: object) -> str:
    return _environment.get_template(name).render(values).strip()
