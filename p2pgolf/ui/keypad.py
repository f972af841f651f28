"""The keys that stand for digits, besides the digits themselves."""

import unicodedata

# A keypad that another program has left in application mode sends Esc, O and one of these.
APPLICATION_KEYPAD = dict(zip("pqrstuvwxyjklmnoXM", "0123456789*+,-./=\r", strict=True))
# An AZERTY keyboard gives its digits only with Shift. On Belgian and Apple ones, 6 is §.
_AZERTY = dict(zip("&é\"'(-§è_ç", "1234566789", strict=True))
# On other keyboards these are punctuation, and are easily pressed by accident.
AMBIGUOUS_DIGITS = frozenset("\"'(-")


def as_digit(key: str) -> str:
    """The digit that a key stands for where no text is being typed, or else the key itself."""
    if len(key) == 1 and key.isdecimal():  # in any script
        return str(unicodedata.decimal(key))
    return _AZERTY.get(key, key)
