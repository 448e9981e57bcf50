"""What a prompt cache would serve, going by the marks that the host really sets."""

import hashlib
import json
from collections.abc import Iterator, Sequence

from stage.server import Json, Request

# What a byte costs, where one of plain input costs 1.
CACHED, UNCACHED, OUTPUT = 0.1, 1.25, 5


def _blocks(body: Json) -> Iterator[tuple[str, Json]]:
    """In the order in which the API reads them. The billing header is no part of what is cached."""
    yield from (("tool", tool) for tool in body.get("tools", ()))
    yield from (("system", it) for it in body.get("system", ()) if not it["text"].startswith("x-anthropic-billing"))
    for message in body["messages"]:
        content = message["content"]
        blocks = [{"type": "text", "text": content}] if isinstance(content, str) else content
        yield from ((message["role"], block) for block in blocks)


def _prefixes(body: Json) -> Iterator[tuple[bytes, int, bool]]:
    """At the end of each block: a digest of all up to there, its size, and whether the block is marked."""
    digest, size = hashlib.sha256(body["model"].encode()), 0
    for role, block in _blocks(body):
        plain = {key: value for key, value in block.items() if key != "cache_control"}
        data = json.dumps(plain, ensure_ascii=False, separators=(",", ":"), sort_keys=True).encode()
        digest.update(role.encode() + data)
        size += len(data)
        yield digest.digest(), size, "cache_control" in block


def input_bytes(requests: Sequence[Request]) -> list[tuple[int, int]]:
    """For each request, its input and how much of that is uncached.

    It is served up to a block that an earlier request to the same model marked, once that one was answered.
    """
    prefixes = [list(_prefixes(request.body)) for request in requests]
    written: dict[bytes, float] = {}
    for request, ends in zip(requests, prefixes, strict=True):
        for digest in (digest for digest, _, is_marked in ends if is_marked):
            written[digest] = min(written.get(digest, request.ended), request.ended)
    sizes = []
    for request, ends in zip(requests, prefixes, strict=True):
        served = (size for digest, size, _ in ends if written.get(digest, request.ended) <= request.began)
        sizes.append((ends[-1][1], ends[-1][1] - max(served, default=0)))
    return sizes


def cost(whole: float, uncached: float, output: float) -> float:
    return CACHED * (whole - uncached) + UNCACHED * uncached + OUTPUT * output
