"""What the network allows. docs/network.md states each limit; times are in seconds."""

CONNECT_TIME = 4.0  # long enough for TCP to try three times
HANDSHAKE_TIME = 10.0  # this and the next two are for each of its two stages
HANDSHAKES = 80
HANDSHAKES_PER_ADDRESS = 64
HELLO_FRAME = 4096  # until a caller is known, it gets no more room than this
GUESS_PAUSE = 1.0

GUESTS = 16
WATCHERS = 32
WATCHERS_PER_ADDRESS = 16
WATCHER_BYTES_A_SECOND = 16 * 1024  # a watcher has only notes to send

BACKLOG = 1024 * 1024  # bytes waiting to be sent on one link
TICK = 1.0
TICKS_TO_PING = 2
TICKS_OF_SILENCE = 7
TICKS_OF_STALL = 15
PROBE_TIME = 1.0
LINGER = 3.0  # for the other end to take our last frames and hang up

FIRST_REDIAL = 0.1
SLOWEST_REDIAL = 3.0
ENDPOINTS = 8  # for each peer, from each source
ANNOUNCEMENTS = 128
ADAPTERS = 48  # that discovery uses, besides loopback; each takes two sockets for each use
