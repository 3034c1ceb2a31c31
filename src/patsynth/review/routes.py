"""The page's files and its requests. A change answers with the state that follows from it."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any, Literal

from flask import Blueprint, Flask, Response, request, send_from_directory
from pydantic import BaseModel, Field, ValidationError

from patsynth.decisions.label_editor import LabelEditor
from patsynth.review import listing, views
from patsynth.review.guard import Guard, with_headers
from patsynth.review.session import NotReadyError, Session, row_of
from patsynth.review.views import Json
from patsynth_core.errors import PatsynthError

STATIC = Path(__file__).parent / "static"
# Windows takes these from its registry, where other programs put wrong ones.
TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}
LARGEST_REQUEST = 16 << 20

Text = Annotated[str, Field(max_length=10_000)]


class DecideRequest(BaseModel):
    """Labels by each patent's key; None withdraws. `id` stays the same when it is sent again."""

    id: Text
    picked: Annotated[str, Field(pattern=r"^(noticed|doubt|random|best[a-z_]{0,12})$")]
    labels: dict[str, tuple[str, ...] | None] = Field(min_length=1, max_length=listing.MOST_AT_ONCE)


class StepRequest(BaseModel):
    id: Text


class EditRequest(BaseModel):
    """An edit of a label. `to` is its new name, code, scope note or parent, or a merge's target."""

    action: Literal["add", "rename", "recode", "describe", "move", "merge", "drop", "confirm"]
    label: Text
    to: Text = ""
    name: Text = ""
    description: Text = ""

    def apply(self, editor: LabelEditor) -> Iterable[str]:
        label, to = self.label, self.to
        return {
            "add": lambda: editor.add(label, self.name or None, to or None, self.description),
            "rename": lambda: editor.rename(label, to, keep_code=True),
            "recode": lambda: editor.rename(label, to),
            "describe": lambda: editor.describe(label, to),
            "move": lambda: editor.move(label, to or None),
            "merge": lambda: editor.merge([label], to),
            "drop": lambda: editor.drop(label),
            "confirm": lambda: editor.confirm([label]),
        }[self.action]()


def create_app(session: Session, guard: Guard) -> Flask:
    app = Flask(__name__, static_folder=None)
    app.config["MAX_CONTENT_LENGTH"] = LARGEST_REQUEST
    app.before_request(guard.check)
    app.after_request(with_headers)
    app.register_blueprint(_page(session), url_prefix=guard.path)
    app.register_error_handler(NotReadyError, lambda error: ({"error": str(error)}, 503))
    app.register_error_handler(PatsynthError, lambda error: ({"error": str(error)}, 409))
    app.register_error_handler(OSError, lambda error: ({"error": str(error)}, 507))
    app.register_error_handler(ValidationError, _not_understood)
    return app


def _not_understood(error: ValidationError) -> tuple[Json, int]:
    fault = error.errors()[0]
    return {"error": f"{'.'.join(map(str, fault['loc'])) or 'The request'}: {fault['msg']}"}, 400


def _page(session: Session) -> Blueprint:
    page = Blueprint("page", __name__)

    @page.get("/")
    @page.get("/<name>")
    def file(name: str = "index.html") -> Response:
        return send_from_directory(STATIC, name, mimetype=TYPES.get(Path(name).suffix))

    @page.get("/api/state")
    def state() -> Json:
        return {"state": views.state(session)}

    @page.get("/api/next")
    def next_patent() -> Json:
        with session.current() as decisions:
            return state() | {"offer": views.offered(session, decisions)}

    @page.get("/api/labels")
    def labels() -> Json:
        with session.current() as decisions:
            return state() | {"labels": views.labels(decisions)}

    @page.get("/api/patents")
    def patents() -> Json:
        return listing.find(session, listing.Query.model_validate(request.args.to_dict()))

    @page.get("/api/patents/<key>")
    def patent(key: str) -> Json:
        with session.current() as decisions:
            return {"patent": views.patent(session, decisions, row_of(decisions, key))}

    @page.post("/api/decide")
    def decide() -> Any:
        sent = DecideRequest.model_validate_json(request.data)
        session.decide(sent.id, sent.labels, sent.picked)
        return next_patent()

    @page.post("/api/skip")
    def skip() -> Any:
        session.skip(StepRequest.model_validate_json(request.data).id)
        return next_patent()

    @page.post("/api/unskip")
    def unskip() -> Any:
        session.unskip()
        return next_patent()

    @page.post("/api/undo")
    def undo() -> Any:
        session.undo(StepRequest.model_validate_json(request.data).id)
        return next_patent()

    @page.post("/api/edit")
    def edit() -> Any:
        session.edit(EditRequest.model_validate_json(request.data).apply)
        return labels()

    return page
