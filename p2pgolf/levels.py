"""The names of the bots' levels. They are apart from `bots/` so that `--help` need not load it."""

LEVELS = EASY, NORMAL, HARD = "easy", "normal", "hard"
DEFAULT_LEVEL = NORMAL
