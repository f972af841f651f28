"""How long peers have kept the table waiting, and what to tell the player about it."""

from collections.abc import Sequence

from p2pgolf.rules.events import Event
from p2pgolf.session.changes import majority
from p2pgolf.session.company import Company
from p2pgolf.session.events import Overdue, Paused, Unreachable
from p2pgolf.session.log import Log
from p2pgolf.session.withdrawal import Withdrawal

_WARN_AFTER = 2 / 3  # of our patience


class Patience:
    def __init__(
        self, seconds: float, me: int | None, log: Log, withdrawal: Withdrawal, company: Company
    ) -> None:
        self.seconds, self._me = seconds, me
        self._log, self._withdrawal, self._company = log, withdrawal, company
        self.unreachable: list[int] = []
        self.overdue: list[int] = []
        self.warns: tuple[int, ...] = ()
        self._stalled_at, self._since = (log.head, 0), 0.0
        self._told_unreachable = Unreachable(())
        self._told_overdue = Overdue((), False)
        self._paused = False

    def review(self, now: float) -> list[Event]:
        """Brings the lists up to date, and returns what has changed."""
        roster, company = self._withdrawal.roster, self._company
        place = self._log.head, len(self._withdrawal.choices)
        if place != self._stalled_at:
            self._stalled_at, self._since = place, now
        stalled = now - self._since
        awaited = [peer for peer in self._awaited() if peer != self._me and peer in roster]
        self.unreachable = company.unreachable(roster, now)
        self.warns = tuple(awaited) if stalled >= self.seconds * _WARN_AFTER else ()
        gone = [peer for peer in self.unreachable if company.silent_for(peer, now) >= self.seconds]
        self.overdue = sorted({*gone, *(awaited if stalled >= self.seconds else ())})
        return self._news(roster, gone)

    def _awaited(self) -> list[int]:
        withdrawal = self._withdrawal
        if not withdrawal.frozen:
            return self._log.missing
        furthest = withdrawal.furthest
        return withdrawal.unstood or ([furthest.peer] if furthest else [])

    def _news(self, roster: Sequence[int], gone: Sequence[int]) -> list[Event]:
        seats, needed = self._log.game.seats, majority(roster)
        present = set(roster) - set(self.unreachable)
        events: list[Event] = []
        unreachable = Unreachable(seats(self.unreachable))
        if unreachable != self._told_unreachable:
            self._told_unreachable = unreachable
            events.append(unreachable)
        droppable = self._me is not None and any(
            len(present - {peer}) >= needed for peer in self.overdue
        )
        overdue = Overdue(seats(self.overdue), droppable)
        if overdue != self._told_overdue:
            self._told_overdue = overdue
            events.append(overdue)
        # Counting only those who are long gone, lest a moment's silence pause the game.
        paused = len(roster) - len(gone) < needed
        if paused and not self._paused:
            names = self._log.game.table.names
            missing = ", ".join(names[seat] for seat in unreachable.seats)
            events.append(Paused(f"{missing} cannot be reached, and too few are left to play on"))
        self._paused = paused
        return events
