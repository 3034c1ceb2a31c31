"""The thread that reads the patents, embeds them and learns, so that no request waits for it."""

import threading
import traceback
from contextlib import suppress
from dataclasses import asdict
from functools import cached_property

from patsynth.decisions.access import current_decisions
from patsynth.decisions.conflicts import agreements, conflicts
from patsynth.decisions.current import Decisions
from patsynth.decisions.llm_answers import store_size
from patsynth.project import paths
from patsynth.review.session import NotReadyError, Session
from patsynth.suggest.last_run import quick_embedder
from patsynth.suggest.stopping import screening_progress
from patsynth.suggest.suggester import Suggester, TrainingSnapshot
from patsynth_core.documents import is_fair
from patsynth_core.embeddings import Embedder
from patsynth_core.errors import PatsynthError
from patsynth_core.progress import note
from patsynth_core.splits import FEWEST_MEASURED

# So often it looks for what other commands wrote to the log, or tries again after a fault.
LOOK_SECONDS = 2


class Learner:
    """Keeps a session's table, suggestions and figures up to date."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._suggester: Suggester | None = None
        self._seen: object = None
        self._files: object = None

    @cached_property
    def _embed(self) -> Embedder:
        return quick_embedder(self._session.project, quiet=True)

    def run(self) -> None:
        session = self._session
        while True:
            session.changed.clear()
            try:
                is_busy, session.fault = self.step(), ""
            except NotReadyError:
                is_busy = True
            except Exception as error:  # Deciding goes on without suggestions.
                if self._files and self._is_outdated():  # The table grew under it.
                    self._files = None
                    continue
                if str(error) != session.fault:
                    is_ours = isinstance(error, PatsynthError | OSError)
                    note(f"Error: {error}" if is_ours else traceback.format_exc())
                is_busy, session.fault, self._seen = False, str(error), None
            if not is_busy:
                session.changed.wait(LOOK_SECONDS)

    def step(self) -> bool:
        """Do what is most due. Returns whether there may be more."""
        session, suggester = self._session, self._suggester
        if self._is_outdated():
            self._read()
            suggester = None
        params = session.project.params
        with session.current() as decisions:
            state = (
                len(decisions.history.entries),
                len(session.skipped),
                session.wants_objections,
                store_size(session.project),
            )
            if self._is_outdated():
                return True
            is_current = suggester and suggester.params is params
            if state == self._seen and suggester and is_current and not suggester.has_more_to_embed:
                return False
            is_new, self._seen = state != self._seen or not is_current, state
            decisions, available = decisions.copy(), session.available(decisions)
        snapshot = TrainingSnapshot(decisions, available)
        if is_new:
            self._count(decisions)
        if not (suggester and is_current and suggester.taxonomy is decisions.taxonomy):
            suggester = self._suggester = Suggester(session.project, snapshot, self._embed)
        before = suggester.embedded
        if suggester.has_more_to_embed:
            suggester.embed_more()
        # With no new decision, all patents are scored again only as their number doubles.
        has_grown = suggester.embedded.bit_length() > before.bit_length()
        if is_new or has_grown or not suggester.has_more_to_embed:
            self._publish(snapshot, suggester)
        session.embedded = suggester.embedded
        if not before:
            threading.Thread(target=self._index, daemon=True).start()
        if suggester.is_measuring_due(snapshot, eager=session.wants_objections):
            accuracy, session.objections = suggester.measure(snapshot)
            judged = len(decisions.judged())
            trail = [each for each in session.figures.get("trail", ()) if each[0] < judged]
            session.figures = session.figures | {
                "accuracy": accuracy and asdict(accuracy),
                "trail": [*trail, (judged, accuracy.f1)] if accuracy else [],
            }
            self._publish(snapshot, suggester)
        session.objections = session.objections or {}
        return True

    def _is_outdated(self) -> bool:
        with self._session.lock:
            decisions = self._session.decisions
            return not decisions or _files_of(decisions) != self._files

    def _count(self, decisions: Decisions) -> None:
        """Work out the figures that need no classifier."""
        session, screening, shown = self._session, self._session.project.params.screening, {}
        if screening.recall:
            progress = screening_progress(decisions, screening)
            shown = asdict(progress) | {
                "may_stop": progress.may_stop,
                "sentence": progress.sentence(),
            }
        fair = sum(is_fair(decisions.picked(family)) for family in decisions.judged())
        session.figures = session.figures | {
            "screening": shown,
            "fair_missing": max(0, FEWEST_MEASURED - fair),
            "conflicts": len(conflicts(decisions)),
            "agreements": [each.sentence() for each in agreements(decisions)],
        }

    def _index(self) -> None:
        """Build the search's index before anyone waits for it."""
        with suppress(NotReadyError):
            self._session.search()

    def _publish(self, snapshot: TrainingSnapshot, suggester: Suggester) -> None:
        suggestions = suggester.suggest(snapshot)
        with self._session.current() as decisions:
            self._session.suggestions = suggestions.with_rows(len(decisions.table))
            self._session.updates += 1

    def _read(self) -> None:
        session = self._session
        decisions = current_decisions(session.project)
        if session.is_demo:
            decisions.history.read(session.project / paths.PRACTICE_LOG)
            decisions.refresh()
        decisions.table.fill_caches()
        self._files, self._seen, self._suggester = _files_of(decisions), None, None
        session.load(decisions)


def _files_of(decisions: Decisions) -> object:
    """What changes when the table must be built again."""
    history = decisions.history
    return dict(history.kept), dict(history.files), set(history.retired), decisions.table.version
