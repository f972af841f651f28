"""How large a game can be."""

MIN_SEATS, MAX_SEATS = 2, 6
USUAL_HOLES, MAX_HOLES = 9, 18
TURN_LIMIT = 50  # for each seat in a hole; careful players could otherwise go on for ever
