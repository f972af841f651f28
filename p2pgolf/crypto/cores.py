"""Spreads group arithmetic over the cores. libsodium releases the GIL, so threads will do."""

import math
import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

CORES = min(os.cpu_count() or 1, 8)
_SMALLEST_PART = 12  # below this, waking a thread costs more than it saves
_pool = ThreadPoolExecutor(CORES, thread_name_prefix="proof")

Item = TypeVar("Item")
Result = TypeVar("Result")


def in_parts(work: Callable[[Sequence[Item]], Result], items: Sequence[Item]) -> list[Result]:
    """Cuts `items` into consecutive parts, a core each, and returns what `work` makes of them."""
    size = max(math.ceil(len(items) / CORES), _SMALLEST_PART)
    others = [_pool.submit(work, items[at : at + size]) for at in range(size, len(items), size)]
    return [work(items[:size]), *(other.result() for other in others)]


def each(work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    parts = in_parts(lambda part: [work(item) for item in part], items)
    return [result for part in parts for result in part]
