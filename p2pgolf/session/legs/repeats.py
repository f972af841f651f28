"""Keeps the events of a game one story, although a peer may have to follow part of it again."""

from p2pgolf.rules.events import Event, Leaving, Scored, StoodIn, Withdrew
from p2pgolf.rules.view import View
from p2pgolf.session.events import HoleChecked, SeatsChanged, Started


class RepeatFilter:
    """Leaves out the start of the game, and each hole, if our player has been shown it already."""

    def __init__(self) -> None:
        self.started = False
        self.holes = 0  # How many have been shown to their score.
        self._skip = 0
        self._seats_shown: set[SeatsChanged] = set()
        self._gone: set[tuple[int, Leaving]] = set()  # The seats whose going has been shown.
        self._in_the_past = False

    def rewind(self, to_the_past: bool) -> None:
        """The events that follow may begin before the last hole that was shown."""
        self._skip, self._in_the_past = self.holes, to_the_past

    def is_new(self, event: Event, view: View) -> bool:
        if isinstance(event, Started):
            new, self.started = not self.started, True
            return new
        scored = len(view.scorecard)
        if scored - isinstance(event, Scored | HoleChecked) < self._skip:
            return False
        if isinstance(event, Scored):
            self.holes = scored
        if isinstance(event, Withdrew | StoodIn):
            new = (event.seat, event.reason) not in self._gone
            self._gone.add((event.seat, event.reason))
            return new
        if isinstance(event, SeatsChanged):
            if self._in_the_past and event in self._seats_shown:
                return False
            self._seats_shown.add(event)
            held = {seat for seat, holder in enumerate(event.holders) if holder}
            back = held - set(event.stand_ins)
            self._gone = {(seat, reason) for seat, reason in self._gone if seat not in back}
        return True
