"""Makes the standard streams behave alike on every system, so that no other module has to care."""

import errno
import io
import os
import sys
from typing import Any, TextIO

_MODES = {"stdin": "r", "stdout": "w", "stderr": "w"}


def prepare_streams() -> None:
    """Replaces a closed stream with the null device, and lets stdout print any character."""
    for name, mode in _MODES.items():
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, mode))  # noqa: SIM115
        if sys.platform == "win32" and _is_redirected(getattr(sys, name)):
            setattr(sys, name, _reopened(getattr(sys, name), mode))
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")


class _RedirectedFile(io.FileIO):
    """A standard stream on Windows that is a pipe, a file or NUL."""

    def isatty(self) -> bool:
        """Windows would say yes for any character device, and NUL is one."""
        return False

    def write(self, data: Any, /) -> int:
        try:
            return super().write(data)
        except OSError as error:
            if error.errno == errno.EINVAL:  # This is Windows's error for a pipe with no reader.
                raise BrokenPipeError(errno.EPIPE, os.strerror(errno.EPIPE)) from error
            raise


def _is_redirected(stream: TextIO) -> bool:
    """Python has a class of its own for a Windows console, and uses FileIO for all else."""
    buffer = getattr(stream, "buffer", None)
    is_file = type(getattr(buffer, "raw", buffer)) is io.FileIO
    return is_file and not os.environ.get("PYTHONLEGACYWINDOWSSTDIO")


def _reopened(stream: io.TextIOWrapper, mode: str) -> TextIO:
    """The stream in UTF-8, unless the user chose an encoding. Python would use the code page."""
    stream.flush()
    # Closing stdin at exit would wait for ever for the thread that is reading it.
    file = _RedirectedFile(stream.fileno(), mode, closefd=False)
    return io.TextIOWrapper(
        io.BufferedReader(file) if mode == "r" else io.BufferedWriter(file),
        encoding=stream.encoding if os.environ.get("PYTHONIOENCODING") else "utf-8",
        errors=stream.errors,
        line_buffering=stream.line_buffering or stream.write_through,
    )
