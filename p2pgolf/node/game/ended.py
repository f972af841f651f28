"""Tells how a game ended to whoever had a seat in it, after we have gone on to a rematch."""

from collections.abc import Callable
from functools import partial

import trio

from p2pgolf.net.events import Linked, NetEvent, Received, Unlinked
from p2pgolf.net.network import Network
from p2pgolf.node.context import GameSetup, NodeContext
from p2pgolf.session.outbox import Outcome
from p2pgolf.session.session import Session
from p2pgolf.wire import lobby
from p2pgolf.wire.codec import Malformed, encode, tag_of


class _GameWentOn(Exception):
    """The session has found a leg that is still being played."""


class EndedGame:
    """Keeps a session that is over answering under its own key, on the program's one port.

    So whoever resumes checks the ending as they would any other step, and trusts nobody new.
    """

    def __init__(self, context: NodeContext, setup: GameSetup, session: Session) -> None:
        self._context, self._setup, self._session = context, setup, session

    async def run(self) -> None:
        context, setup, session = self._context, self._setup, self._session
        async with context.online(setup.identity) as (net, events):
            summary = setup.summary_of(session.table)
            net.answer_for_ended_game(setup.table, session.log.game.keys, summary)
            try:
                for key in list(session.presence.links):
                    await self._call(net, partial(session.unlinked, key))
                while True:
                    event = None
                    with trio.move_on_after(context.timing.tick):
                        event = await events.receive()
                    if net.links:
                        await self._call(net, partial(session.tick, trio.current_time()))
                    if event:
                        await self._route(net, event)
            except _GameWentOn:
                return

    async def _route(self, net: Network, event: NetEvent) -> None:
        session = self._session
        match event:
            case Linked(link):
                await self._call(net, partial(session.linked, link.key))
                link.send(encode(lobby.Again()))
            case Unlinked(link):
                await self._call(net, partial(session.unlinked, link.key))
            case Received(link, frames):
                try:
                    for frame in frames:
                        if tag_of(frame) not in lobby.TAGS:
                            await self._call(net, partial(session.receive, link.key, frame))
                except Malformed:
                    link.close()

    async def _call(self, net: Network, method: Callable[[], Outcome]) -> None:
        """There is no journal now, so nothing may be sent by a session that could play again."""
        outcome = await trio.to_thread.run_sync(method)
        if not self._session.over:
            raise _GameWentOn
        for key, frame in outcome.send:
            net.send(key, frame)
