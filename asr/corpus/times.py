"""Times within a recording."""

import math


def parse_times(start: str, end: str) -> tuple[float, float | None]:
    """A segment's times; an end that is blank or -1 is the recording's. Raises ValueError."""
    try:
        first, last = float(start.replace(",", ".") or 0), float(end.replace(",", ".") or -1)
    except ValueError:
        first = last = math.nan
    if 0 <= first < math.inf and last == -1:
        return first, None
    if 0 <= first < last < math.inf:
        return first, last
    raise ValueError(f"expected a start and a later end in seconds, not {start!r} and {end!r}")
