"""Whether a run's change is small enough that `--quick` would have done."""

import re

from sadd.engine.interval import Interval

MOST_FILES, MOST_LINES, MOST_CHARACTERS = 3, 20, 2000


def is_small(work: Interval) -> bool:
    changes = work.isolated()
    if not 0 < len(changes) <= MOST_FILES:
        return False
    lines = re.findall(r"(?m)^(?!\+\+\+ |--- )[+-].*", work.tree.store.objects.patch(changes))
    return len(lines) <= MOST_LINES and sum(map(len, lines)) <= MOST_CHARACTERS
