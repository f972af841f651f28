"""Before a game: the host fills the table, and guests and watchers wait for it."""
