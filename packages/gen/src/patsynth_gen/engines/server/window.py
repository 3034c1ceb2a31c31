"""How many requests are in flight: `concurrency`, or fewer while the server cannot keep up."""

import threading
import time
from dataclasses import dataclass

from patsynth_core.engine_settings import EngineSettings
from patsynth_core.progress import note

SECONDS_BETWEEN_LOOKS = 0.2
# A reply within this share of the timeout leaves room for a longer queue.
QUICK_SHARE = 0.25


@dataclass(frozen=True, slots=True)
class Ticket:
    """The time, the window's size and the count of replies when a request was sent."""

    sent: float
    size: int
    replies: int


class Window:
    """Narrows at once, and widens by one for each windowful of quick replies."""

    def __init__(self, settings: EngineSettings) -> None:
        self._settings, self._size = settings, float(settings.concurrency)
        self._inside = self.replies = 0
        self._has_narrowed = False
        self._changed = threading.Condition()

    @property
    def size(self) -> int:
        return int(self._size)

    def enter(self, cancelled: threading.Event) -> Ticket | None:
        """Wait for room. None if cancelled meanwhile."""
        with self._changed:
            while not cancelled.is_set():
                if self._inside < self.size:
                    self._inside += 1
                    return Ticket(time.monotonic(), self.size, self.replies)
                self._changed.wait(SECONDS_BETWEEN_LOOKS)
        return None

    def leave(self) -> None:
        with self._changed:
            self._inside -= 1
            self._changed.notify(self.size - self._inside)

    def replied(self, ticket: Ticket) -> None:
        with self._changed:
            self.replies += 1
            if time.monotonic() - ticket.sent < QUICK_SHARE * self._settings.timeout_seconds:
                self._size = min(self._size + 1 / self._size, self._settings.concurrency)

    def timed_out(self, ticket: Ticket) -> bool:
        """Narrow to half of what the server finished meanwhile. True if a queue may be to blame."""
        return self._narrow(ticket, (self.replies - ticket.replies) // 2)

    def was_full(self, ticket: Ticket) -> bool:
        """Halve the window. False if the request was alone in it."""
        return self._narrow(ticket, ticket.size // 2)

    def _narrow(self, ticket: Ticket, size: int) -> bool:
        with self._changed:
            self._size = min(self._size, max(1, size))
            narrower = self.size < ticket.size
            if narrower and not self._has_narrowed:
                self._has_narrowed = True
                note(
                    f"The server does not keep up with {ticket.size} requests at once: sending"
                    f" {self.size}, and more again if it answers quickly."
                )
            return narrower
