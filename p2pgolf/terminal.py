"""What the terminal can show: its encoding, and right-to-left text among other text."""

import locale
import os
import sys
from functools import cache
from pathlib import Path
from typing import TextIO

from p2pgolf.text import LEFT_TO_RIGHT_MARK, isolate_right_to_left


def can_write(text: str, encoding: str) -> bool:
    try:
        text.encode(encoding)
    except (UnicodeError, LookupError):
        return False
    return True


def takes_escape_codes(stream: TextIO) -> bool:
    return stream.isatty() and os.environ.get("TERM", "").lower() not in ("dumb", "unknown")


def terminal_encoding() -> str:
    """The encoding to draw in. Python itself writes UTF-8 even in the C locale."""
    encoding = sys.stdout.encoding or "ascii"
    if os.name == "nt" or not can_write("♥", encoding):
        return encoding
    chosen = os.environ.get("LC_ALL") or _given_ctype() or os.environ.get("LANG")
    return "ascii" if chosen in ("C", "POSIX") else locale.getencoding()


def for_stdout(line: str) -> str:
    """The line as it is to be printed. Only a terminal gets marks of direction."""
    if line.isascii() or not sys.stdout.isatty():
        return line
    marks_fit = can_write(LEFT_TO_RIGHT_MARK, sys.stdout.encoding)
    return isolate_right_to_left(line) if marks_fit else line


@cache
def _given_ctype() -> str:
    """LC_CTYPE as the user set it. In the C locale Python overwrites it on starting (PEP 538)."""
    try:
        given = Path("/proc/self/environ").read_text("latin-1").split("\0")
    except OSError:
        # Only Linux keeps the original. The C locale also turns on Python's UTF-8 mode.
        return "" if sys.flags.utf8_mode else os.environ.get("LC_CTYPE", "")
    return next((each.partition("=")[2] for each in given if each.startswith("LC_CTYPE=")), "")
