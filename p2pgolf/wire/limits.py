"""The protocol's limits. Each limit is well above what a real game needs."""

MAX_FRAME = 64 * 1024
MAX_BODY = 16 * 1024  # the proof for 108 cards is 13,984 bytes
MAX_ARRAY = 64  # items in one array; it also bounds what nested headers can allocate
MAX_RECORD = 32 * 1024 * 1024
MAX_PENDING = 64  # messages kept for each peer until we reach the head that they name
MAX_CHUNK = 48 * 1024  # of a record, in one frame
MAX_ENTRANTS = 6  # keys that one peer lets in between two holes; their knocks fit a body

MAX_CHAT = 500  # characters
CHAT_BURST = 20  # lines from one peer at once; then one a second
