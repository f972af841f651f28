"""The size of a grid, and how large a game can be."""

GRID_COLUMNS = 3  # each of two cards, one above the other
GRID_SLOTS = 2 * GRID_COLUMNS
MIN_SEATS, MAX_SEATS = 2, 6
USUAL_HOLES, MAX_HOLES = 9, 18
TURN_LIMIT = 50  # for each seat in a hole; careful players could otherwise go on for ever
