"""Seeded mutation of a file's bytes, lines, tokens or JSON values."""

import json
import math
import re

JSON_VALUES = [
    *(None, True, 0, -1, 0.5, 1e-320, 1e9, -1e30, 1e308, 10**400, math.nan, math.inf),
    *("", "x", "12", "nan", "..", "/", "a\0b", "\ud800", "x" * 5000),
    *([], [[]], [1], [1, 2], ["a", "b"], [None] * 2, [[1, 2]] * 4, {}, {"a": 1}),
]
TOKENS = [
    *(b"", b"0", b"-1", b"0.5", b"1e-320", b"1e9", b"-1e30", b"1e308", b"9" * 5000, b"nan", b"inf"),
    *(b"x", b"..", b"/", b"\0", b"\xff", "\N{SUPERSCRIPT TWO}".encode()),
    *(b'"', b"# ", b",", b"\r", b"[]", b"{}", b"[[a]]", b"*a", b"&a"),
]


def _mutate_bytes(content, rng):
    """Replace, insert or delete a few bytes, or truncate. Offsets in the header are preferred."""
    offset = rng.randrange(min(len(content), rng.choice((64, 512, len(content)))) or 1)
    replacement = rng.choice((rng.randbytes(1), rng.randbytes(4), b"\xff\xff\xff\x7f", bytes(4), b""))
    removed_length = rng.choice((len(replacement), len(replacement), 1, len(content)))
    return content[:offset] + replacement + content[offset + removed_length :]


def _mutate_lines(content, rng):
    """Delete, move or duplicate one line."""
    lines = content.splitlines(keepends=True) or [b""]
    line = lines.pop(rng.randrange(len(lines)))
    lines.insert(rng.randint(0, len(lines)), line * rng.randrange(3))
    return b"".join(lines)


def _mutate_tokens(content, rng):
    """Replace one word or number. The appended token ensures that there is one."""
    segments = re.split(rb"([\w.+-]+)", content + b" x")
    segments[rng.randrange(1, len(segments), 2)] = rng.choice(TOKENS)
    return b"".join(segments).removesuffix(b" x")


def _mutate_json(content, rng):
    """Replace or delete one value at a random depth."""
    root = [json.loads(content)]
    parent = root
    key = 0
    while isinstance(parent[key], list | dict) and parent[key] and (parent is root or rng.random() < 0.8):
        parent = parent[key]
        key = rng.choice(list(parent) if isinstance(parent, dict) else range(len(parent)))
    if rng.random() < 0.1 and parent is not root:
        del parent[key]
    else:
        parent[key] = rng.choice(JSON_VALUES)
    return json.dumps(root[0]).encode()


def corrupt_content(content, suffix, rng):
    """Return a mutated copy of `content`, the bytes of a file whose name ends in `suffix`."""
    if suffix == ".json" and rng.random() < 0.8:
        return _mutate_json(content, rng)
    is_binary = b"\0" in content
    mutators = [_mutate_bytes] if is_binary else [_mutate_bytes, _mutate_lines, *[_mutate_tokens] * 3]
    for _ in range(rng.choice((1, 1, 2, 4))):
        content = rng.choice(mutators)(content, rng)
    return content
