import io


class Stream(io.StringIO):
    """A standard stream in memory, which may claim to be a terminal."""

    encoding = "utf-8"

    def __init__(self, text="", terminal=True):
        super().__init__(text)
        self._terminal = terminal

    def isatty(self):
        return self._terminal
