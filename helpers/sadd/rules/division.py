"""When work may be divided among agents that edit one tree at the same time."""

import posixpath
import re
from collections.abc import Sequence
from itertools import combinations

from sadd.globs import overlap
from sadd.messages import _
from sadd.replies.findings import Finding
from sadd.replies.pir2 import Shard, Unit
from sadd.replies.readers import Topic

MOST_SHARDS = 3
MOST_FIX_SHARDS = 5
MOST_EXPLORERS = 3


def shard_problem(shards: Sequence[Shard]) -> str:
    ids = [shard.shard_id for shard in shards]
    if not 2 <= len(shards) <= MOST_SHARDS:
        return _("there must be 2 or {most} shards").format(most=MOST_SHARDS)
    if len(set(ids)) < len(ids) or not all(re.fullmatch(r"[\w-]{1,40}", name) for name in ids):
        return _("each shard needs a plain id of its own")
    if not all(shard.purpose and shard.allowed_paths and not shard.depends_on for shard in shards):
        return _("each shard needs a purpose, allowed paths and no dependency")
    if any(overlap(one.allowed_paths, other.allowed_paths) for one, other in combinations(shards, 2)):
        return _("their allowed paths overlap")
    return ""


def unit_number(name: str) -> int:
    match = re.fullmatch(r"UNIT_(\d{1,3})", name.strip().upper())
    return int(match[1]) if match else 0


def unit_problem(units: Sequence[Unit]) -> str:
    numbers = sorted(unit_number(unit.unit_id) for unit in units)
    if len(units) < 2 or numbers != list(range(1, len(units) + 1)):
        return _("there must be 2 or more units, named UNIT_1, UNIT_2 and so on")
    if not all(unit.purpose and unit.main_files for unit in units):
        return _("each unit needs a purpose and main files")
    if any(not 0 < unit_number(other) < unit_number(unit.unit_id) for unit in units for other in unit.depends_on):
        return _("a unit may only depend on earlier ones")
    return ""


def fix_groups(reviews: Sequence[Sequence[Finding]]) -> list[tuple[list[int], list[str]]]:
    """Failing reviews grouped so that no two groups name one file: each group's review positions, and its files."""
    if not all(findings and all(finding.file for finding in findings) for findings in reviews):
        return []
    groups: list[tuple[list[int], list[str]]] = []
    for position, findings in enumerate(reviews):
        members, paths = [position], sorted({finding.file for finding in findings})
        # One reviewer's `cart.py` may be another's `shop/cart.py`.
        names = set(map(posixpath.basename, paths))
        for group in [group for group in groups if names & set(map(posixpath.basename, group[1]))]:
            groups.remove(group)
            members, paths = group[0] + members, sorted({*group[1], *paths})
        groups.append((members, paths))
    return groups if 2 <= len(groups) <= MOST_FIX_SHARDS else []


def explorer_batches(topics: Sequence[Topic], *, after_sonnet: bool) -> list[list[Topic]]:
    """At most three at once, one of them sonnet. Opus goes alone, and only once sonnet has tried."""
    batches: list[list[Topic]] = []
    for wanted in topics:
        topic = Topic(wanted.topic, "sonnet") if wanted.model == "opus" and not after_sonnet else wanted
        for batch in batches:
            models = [other.model for other in (*batch, topic)]
            if len(models) <= MOST_EXPLORERS and "opus" not in models and models.count("sonnet") <= 1:
                batch.append(topic)
                break
        else:
            batches.append([topic])
    return batches
