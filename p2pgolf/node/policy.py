"""What `--auto`, a pipe and a person at a terminal each mean for a running peer."""

from dataclasses import dataclass

from p2pgolf.node.plans import Options


@dataclass(frozen=True)
class Policy:
    """The only reader of `auto`, `paced` and `piped`. The node and the views ask it instead."""

    bot_plays_our_seat: bool
    bots_pause: bool  # so that a person can follow their moves
    waits_at_scorecard: bool  # for `next`; otherwise the next hole follows unasked
    stays_when_paused: bool  # otherwise the program exits, and the game can be resumed
    offers_rematch: bool  # the program stays after the game, for `again` or `quit`
    commands_wait: bool  # each until it is due, as from a script; otherwise it is refused

    @staticmethod
    def of(options: Options) -> "Policy":
        attended = options.paced and not options.auto
        return Policy(
            bot_plays_our_seat=options.auto,
            bots_pause=options.paced,
            waits_at_scorecard=attended,
            stays_when_paused=attended,
            offers_rematch=options.paced,
            commands_wait=options.piped,
        )
