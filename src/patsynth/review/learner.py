"""The thread that reads the patents, embeds them and learns, so that no request waits for it."""

import traceback
from dataclasses import asdict, replace

from patsynth import project
from patsynth.project.decisions.history import History
from patsynth.project.decisions.log import read_log
from patsynth.project.params import load_params
from patsynth.project.screening import screened
from patsynth.project.shipped import quick_settings
from patsynth.review.demo import PRACTICE_LOG, demo_patents
from patsynth.review.ledger import Ledger
from patsynth.review.lessons import Lessons, Moment
from patsynth.review.patents import read_patents
from patsynth.review.session import Session
from patsynth_core.embeddings import Embedder
from patsynth_core.errors import PatsynthError
from patsynth_core.memo import Memo
from patsynth_core.progress import note

# So often it looks for what other commands wrote to the log, or tries again after a fault.
LOOK_SECONDS = 2


class Learner:
    def __init__(self, session: Session) -> None:
        self._session, self._files = session, -1
        self._lessons: Lessons | None = None
        self._seen: object = None

    def run(self) -> None:
        session = self._session
        name = quick_settings(session.params).embedder
        self._embed = Embedder(name, Memo(project.memo_path()), quiet=True)
        while True:
            session.changed.clear()
            try:
                is_busy, session.fault = self._step(), ""
            except Exception as error:  # Deciding goes on without suggestions.
                if str(error) != session.fault:
                    is_ours = isinstance(error, PatsynthError | OSError)
                    note(f"Error: {error}" if is_ours else traceback.format_exc())
                is_busy, session.fault, self._seen = False, str(error), None
            if not is_busy:
                session.changed.wait(LOOK_SECONDS)

    def _step(self) -> bool:
        """Do what is most due. Returns whether there may be more."""
        session = self._session
        if not session.ledger or session.ledger.files != self._files:
            self._read()
        with session.current() as ledger:
            state = ledger.version, len(session.skipped), session.wants_objections
            if state == self._seen and session.embedded == len(ledger.patents):
                return False
            is_new, self._seen, moment = state != self._seen, state, _moment(session, ledger)
            left, params = int(ledger.is_open().sum()), session.params
        if is_new and moment.is_screening:
            found = screened(
                moment.history, moment.taxonomy, params.screening, left, ledger.patents.since
            )
            stopping = asdict(found) | {"sentence": found.sentence()}
            session.figures = session.figures | {"screening": stopping}
        lessons = self._lessons
        if not (lessons and lessons.taxonomy is moment.taxonomy and lessons.params is params):
            lessons = self._lessons = Lessons(params, ledger.patents, moment, self._embed)
        before = lessons.embedded
        if before < len(ledger.patents):
            lessons.embed_more()
        # With no new decision, all patents are scored again only as their number doubles.
        has_grown = lessons.embedded.bit_length() > before.bit_length()
        if is_new or has_grown or before < lessons.embedded == len(ledger.patents):
            self._publish(moment, lessons)
        if lessons.is_check_due(moment, eager=session.wants_objections):
            accuracy, session.objections = lessons.check(moment)
            session.figures = session.figures | {"accuracy": accuracy}
            self._publish(moment, lessons)
        session.embedded, session.objections = lessons.embedded, session.objections or {}
        return True

    def _publish(self, moment: Moment, lessons: Lessons) -> None:
        learned = lessons.learn(moment)
        with self._session.lock:
            self._session.learned = learned
            self._session.lessons += 1

    def _read(self) -> None:
        session, params = self._session, load_params()
        if params.data.is_demo:
            patents, entry = demo_patents(params.data)
            ledger = Ledger(patents, PRACTICE_LOG, [entry])
        else:
            ledger = Ledger(read_patents(params.data, History(read_log(project.LOG))), project.LOG)
        with session.lock:
            if session.learned and session.ledger:
                session.learned = session.learned.moved(session.ledger.patents, ledger.patents)
            session.params, session.ledger, session.embedded = params, ledger, 0
        self._files, self._lessons, self._seen = ledger.files, None, None


def _moment(session: Session, ledger: Ledger) -> Moment:
    labelled = {
        row: replace(
            ledger.patents.documents[row],
            labels=ledger.labels(row) or (),
            unasked=tuple(x for x in ledger.unasked(row) if x in ledger.taxonomy.column),
            picked=ledger.logged[row][0].decision.picked,
        )
        for row in ledger.decided
        if not ledger.patents.held_out[row]
    }
    return Moment(
        history=ledger.history.copy(),
        taxonomy=ledger.taxonomy,
        labelled=labelled,
        given=dict(ledger.decided),
        available=session.available(ledger),
        is_screening=session.is_screening(ledger),
    )
