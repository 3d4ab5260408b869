"""Keeping workers a little ahead of the reader of their results."""

from collections import deque
from collections.abc import Callable, Iterator
from typing import Any


def in_order(submit: Callable[[int], Any], count: int, ahead: int) -> Iterator[Any]:
    """Futures, each given out only after some later ones have been submitted."""
    waiting: deque[Any] = deque()
    for number in range(count):
        waiting.append(submit(number))
        if len(waiting) > ahead:
            yield waiting.popleft()
    while waiting:
        yield waiting.popleft()
