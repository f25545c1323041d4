"""Parse YAML into strings, lists and dicts only, so that names such as `no` and `1` stay strings."""

from typing import Any

import yaml

from ....engines.common.limits import MB, NESTING_TOO_DEEP, iter_containers

MAX_BYTES = 4 * MB
MAX_EXPANDED_BYTES = 2 * MAX_BYTES


def parse_yaml(content: bytes) -> Any:
    """Return the document in `content`, or raise `ValueError` if it is invalid or exceeds a size or depth limit."""
    if len(content) > MAX_BYTES:
        raise ValueError(f"it is over {MAX_BYTES // MB} MB")
    try:
        document = yaml.load(content, yaml.BaseLoader)
    except yaml.YAMLError as error:
        raise ValueError(" ".join(str(error).split())) from error
    except RecursionError:
        raise ValueError(NESTING_TOO_DEEP) from None
    _check_expanded_size(document)
    return document


def _check_expanded_size(document: Any) -> None:
    """Limit the size with aliases expanded: an alias is free to load, but costs its full size at each use."""
    total_size = 0
    for container in iter_containers(document):
        for value in filter(None, container):
            # A dict counts the length of its keys here; its values are counted as the next container.
            total_size += 1 + (sum(map(len, value)) if isinstance(value, dict) else len(value))
            if total_size > MAX_EXPANDED_BYTES:
                raise ValueError(f"its aliases make it over {MAX_EXPANDED_BYTES // MB} MB")
