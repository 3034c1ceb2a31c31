"""The page's files and its requests. A change answers with the state that follows from it."""

from pathlib import Path
from typing import Annotated, Any, Literal

from flask import Blueprint, Flask, Response, request, send_from_directory
from pydantic import BaseModel, Field, ValidationError

from patsynth.decisions.label_editor import EditError
from patsynth.decisions.page import Answer, Change, WouldReplaceError
from patsynth.review import listing, views
from patsynth.review.editing import EditRequest, Text, try_query
from patsynth.review.guard import Guard, with_headers
from patsynth.review.session import NotReadyError, Session, Tab, row_of
from patsynth.review.views import Json
from patsynth_core.errors import PatsynthError
from patsynth_core.queries import QueryError

STATIC = Path(__file__).parent / "static"
# Windows takes these from its registry, where other programs put wrong ones.
TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}
LARGEST_REQUEST = 16 << 20

Picked = Annotated[
    str, Field(pattern=r"^(noticed|doubt|random|conflict|amended|best[a-z_]{0,12})$")
]


class DecideRequest(BaseModel):
    """A `Change`, with its `answers` by key. `id` stays the same when it is sent again."""

    id: Annotated[str, Field(min_length=8, max_length=100)]
    how: Literal["card", "keep", "set", "add", "remove"]
    picked: Picked
    label: Text = ""
    confirmed: int | None = None
    answers: dict[str, Answer] = Field(min_length=1, max_length=listing.MOST_AT_ONCE)


class SkipRequest(BaseModel):
    key: Text
    picked: Picked
    all_such: bool = False


class UndoRequest(BaseModel):
    id: Text


class TrialRequest(BaseModel):
    query: Text
    label: Text


def create_app(session: Session, guard: Guard) -> Flask:
    app = Flask(__name__, static_folder=None)
    app.config["MAX_CONTENT_LENGTH"] = LARGEST_REQUEST
    app.before_request(guard.check)
    app.after_request(with_headers)
    app.register_blueprint(_page(session), url_prefix=guard.path)
    app.register_error_handler(NotReadyError, lambda error: ({"error": str(error)}, 503))
    app.register_error_handler(PatsynthError, lambda error: ({"error": str(error)}, 409))
    app.register_error_handler(EditError, lambda error: ({"error": error.reason}, 409))
    app.register_error_handler(QueryError, _faulty_query)
    app.register_error_handler(OSError, lambda error: ({"error": str(error)}, 507))
    app.register_error_handler(ValidationError, _not_understood)
    return app


def _faulty_query(error: QueryError) -> tuple[Json, int]:
    return {"error": str(error).partition("\n")[0], "position": error.position}, 409


def _not_understood(error: ValidationError) -> tuple[Json, int]:
    fault = error.errors()[0]
    return {"error": f"{'.'.join(map(str, fault['loc'])) or 'The request'}: {fault['msg']}"}, 400


def _page(session: Session) -> Blueprint:
    page = Blueprint("page", __name__)

    @page.get("/")
    @page.get("/<name>")
    def file(name: str = "index.html") -> Response:
        return send_from_directory(STATIC, name, mimetype=TYPES.get(Path(name).suffix))

    def tab() -> Tab:
        return session.tab(request.headers.get("X-Tab", ""))

    @page.get("/api/state")
    def state() -> Json:
        return {"state": views.state(session, tab())}

    @page.get("/api/next")
    def next_patent() -> Json:
        with session.current() as decisions:
            return {"offer": views.offered(session, tab(), decisions)} | state()

    @page.get("/api/labels")
    def labels() -> Json:
        with session.current() as decisions:
            former = decisions.history.labels.former
            return state() | {"labels": views.labels(decisions), "former": dict(former)}

    @page.get("/api/patents")
    def patents() -> Json:
        return listing.find(session, listing.ListRequest.model_validate(request.args.to_dict()))

    @page.get("/api/patents/<key>")
    def patent(key: str) -> Json:
        with session.current() as decisions:
            return state() | {"patent": views.patent(session, decisions, row_of(decisions, key))}

    @page.post("/api/decide")
    def decide() -> Any:
        sent = DecideRequest.model_validate_json(request.data)
        with session.current() as decisions:
            try:
                session.decide(tab(), Change(**sent.model_dump(exclude={"answers"})), sent.answers)
            except WouldReplaceError as error:
                return {"error": str(error), "replaces": views.replaced(decisions, error.rows)}, 409
        return state() if sent.picked == "noticed" else next_patent()

    @page.post("/api/skip")
    def skip() -> Any:
        sent = SkipRequest.model_validate_json(request.data)
        session.skip(tab(), (sent.key, sent.picked), all_such=sent.all_such)
        return next_patent()

    @page.post("/api/unskip")
    def unskip() -> Any:
        session.unskip(tab())
        return next_patent()

    @page.post("/api/undo")
    def undo() -> Any:
        session.undo(tab(), UndoRequest.model_validate_json(request.data).id)
        return state()

    @page.post("/api/edit")
    def edit() -> Any:
        session.edit(tab(), EditRequest.model_validate_json(request.data).apply)
        return labels()

    @page.post("/api/try")
    def trial() -> Any:
        sent = TrialRequest.model_validate_json(request.data)
        return try_query(session, sent.query, sent.label)

    return page
