"""Plays a real game in a pseudo-terminal, and saves a picture of the table.

Run it with the development environment's Python, on Linux or macOS. It needs DejaVu Sans Mono.
"""

import argparse
import os
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont
from pyte import Screen

if sys.platform == "win32":
    sys.exit("This needs Linux or macOS.")

from scripts.tools.terminal import Terminal

ROOT = Path(__file__).resolve().parents[2]


FONT_SIZE, CELL, MARGIN = 25, (15, 29), 24
DARK, LIGHT = ("#15181e", "#e2e4e8"), ("#ffffff", "#1b1b1b")


def photograph(screen: Screen, theme: tuple[str, str] = DARK) -> Image.Image:
    paper, ink = theme
    fonts = [ImageFont.truetype(f"DejaVuSansMono{bold}.ttf", FONT_SIZE) for bold in ("", "-Bold")]
    size = (screen.columns * CELL[0] + 2 * MARGIN, screen.lines * CELL[1] + 2 * MARGIN)
    image = Image.new("RGB", size, paper)
    pen = ImageDraw.Draw(image)
    for row in range(screen.lines):
        for column in range(screen.columns):
            cell = screen.buffer[row][column]
            x, y = MARGIN + column * CELL[0], MARGIN + row * CELL[1]
            colour = ink if cell.fg == "default" else f"#{cell.fg}"
            if cell.reverse:
                pen.rectangle((x, y, x + CELL[0], y + CELL[1]), colour)
                colour = paper
            # The bold face has no line-drawing characters.
            font = fonts[cell.bold and not "─" <= cell.data <= "╿"]
            pen.text((x, y), cell.data, colour, font)
    return image


def play_until_worth_seeing(table: Terminal) -> None:
    """Follows the hints into the third hole or later, and stops with a drawn card in hand."""
    while True:
        state = table.expect(r"\[Space\] next hole|\[1-6\]|\[t\] take|Game over")[0]
        if state == "Game over":
            sys.exit("That game had no moment with two pairs on the table. Run this again.")
        late = int(table.expect(r"Hole (\d) of")[1]) >= 3 and "Shuffling" not in table.text
        if late and "[x] discard" in table.text and table.text.count("pair 0") >= 2:
            return
        if "next hole" in state:
            table.act(" ")
            continue
        table.send("hint\r")
        table.act(table.expect(r"Hint: ([a-z 0-9]+);")[1] + "\r")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", nargs="?", type=Path, default=ROOT / "docs" / "table.png")
    parser.add_argument("--light", action="store_true", help="as on a light terminal")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as home, ExitStack() as terminals:
        os.environ.update(P2PGOLF_HOME=home, P2PGOLF_INTERFACE="127.0.0.1")
        hosting = ("host", "--players", 3, "--port", 0, "--name", "Ada")
        table = terminals.enter_context(Terminal(*hosting, size=(116, 44)))
        address = table.expect(r"join (\S+:\d+)")[1]
        for name in ("Bruno", "Chidi"):
            joining = ("join", address, "--auto", "--port", 0, "--name", name)
            guest = terminals.enter_context(Terminal(*joining))
            guest.keep_reading()
        play_until_worth_seeing(table)
        guest.send("say lucky draw, Ada!\r")
        table.expect("lucky draw")
        while table.read(0.3):
            pass
        image = photograph(table.screen, LIGHT if arguments.light else DARK)
    image.quantize(128, dither=Image.Dither.NONE).save(arguments.file, optimize=True)
    print(arguments.file)
