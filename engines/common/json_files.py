"""Load and save JSON files through msgspec schemas.

The standard library parses and prints the text, and msgspec only validates and converts the values. msgspec's own
parser rejects a byte order mark, UTF-16, NaN and the lone surrogates of undecodable file names, which saved files may
contain, and its printer writes NaN as null.
"""

import json
from pathlib import Path, PurePath
from typing import Annotated, Any

import msgspec
import numpy as np

from .atomic_files import write_atomically
from .errors import DataFormatError, NewerVersionError, WrongFormatError
from .limits import MAX_DOCUMENT_BYTES, MAX_MAGNITUDE, NESTING_TOO_DEEP, iter_containers, read_bytes_limited

# A coordinate, time or other measurement in a schema. The bounds also reject NaN and infinity.
Number = Annotated[float, msgspec.Meta(ge=-MAX_MAGNITUDE, le=MAX_MAGNITUDE)]
_MAX_REASON_LENGTH = 500  # msgspec quotes invalid values, which may be of any length


def load_json[T](
    path: Path,
    schema: type[T],
    *,
    max_bytes: int = MAX_DOCUMENT_BYTES,
    format_name: str | None = None,
    max_version: int | None = None,
) -> T:
    """Read the JSON file at `path`, and return it as an instance of `schema`.

    Args:
        path: The file to read.
        schema: A type that msgspec supports, usually a `msgspec.Struct`. Unknown keys are ignored.
        max_bytes: The size limit of the file.
        format_name: The required value of the `format` key, if any.
        max_version: The highest supported value of the `version` key, if the format has one.

    Raises:
        DataFormatError: The file exceeds a limit, is not JSON, or does not match the header or the schema.
        OSError: The file cannot be read.
    """
    document = read_json(path, max_bytes=max_bytes)
    check_header(document, path, format_name=format_name, max_version=max_version)
    return convert_json(document, schema, path)


def read_json(path: Path, *, max_bytes: int = MAX_DOCUMENT_BYTES) -> Any:
    """Return the untyped document in the file at `path`, within the size and depth limits."""
    return parse_json(read_bytes_limited(path, max_bytes), path)


def parse_json(text: bytes | str, path: Path | None = None) -> Any:
    """Return the untyped document in `text`, or raise a `DataFormatError` that names `path`."""
    try:
        document = json.loads(text)
        for _ in iter_containers(document):  # raises if the nesting is too deep
            pass
    except RecursionError:
        raise DataFormatError(NESTING_TOO_DEEP, path) from None
    except ValueError as error:
        raise DataFormatError(str(error), path) from error
    return document


def check_header(
    document: Any, path: Path | None = None, *, format_name: str | None = None, max_version: int | None = None
) -> None:
    """Check the `format` and `version` keys of `document`, before a schema that may not apply to it is used.

    Raises:
        WrongFormatError: `format_name` is given, and `format` differs from it.
        NewerVersionError: `max_version` is given, and `version` is higher.
        DataFormatError: `max_version` is given, and `version` is missing or is not a number.
    """
    header = document if isinstance(document, dict) else {}
    if format_name is not None and header.get("format") != format_name:
        raise WrongFormatError(f"its 'format' must be {format_name!r}; got {header.get('format')!r:.40}", path)
    if max_version is None:
        return
    version = header.get("version")
    if not isinstance(version, int | float):
        raise DataFormatError(f"its 'version' must be a number; got {version!r:.30}", path)
    if version > max_version:
        raise NewerVersionError(
            f"it was saved by a newer eyecontact (version {version!r:.30}; at most {max_version} is supported). "
            "Update eyecontact",
            path,
        )


def convert_json[T](document: Any, schema: type[T], path: Path | None = None, *, strict: bool = True) -> T:
    """Return `document` as an instance of `schema`, or raise a `DataFormatError` with the invalid value's JSON path.

    Unless `strict`, unambiguous conversions are allowed, such as from "0.5" to a float and from 3.0 to an integer.
    """
    try:
        return msgspec.convert(document, schema, strict=strict)
    except msgspec.ValidationError as error:
        reason = str(error)[:_MAX_REASON_LENGTH]
        raise DataFormatError(reason[:1].lower() + reason[1:], path) from error
    except UnicodeError as error:  # msgspec cannot compare a key or a literal that contains a lone surrogate
        raise DataFormatError("a key or value is not valid Unicode", path) from error


def to_builtins(value: Any) -> Any:
    """Return `value` with its structs, dataclasses, NumPy values and paths converted to JSON-compatible types."""
    return msgspec.to_builtins(value, enc_hook=_convert_unsupported_value)


def _convert_unsupported_value(value: object) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, PurePath):
        return str(value)
    raise TypeError(f"a value of type {type(value).__name__} cannot be written as JSON")


def encode_json(value: Any, *, indent: int | None = None, allow_nan: bool = True) -> bytes:
    """Return `value` as ASCII JSON with a final newline. `indent` and `allow_nan` are those of `json.dumps`."""
    return (json.dumps(to_builtins(value), indent=indent, allow_nan=allow_nan) + "\n").encode()


def save_json(path: Path, value: Any, *, indent: int | None = None, allow_nan: bool = True) -> None:
    """Replace the file at `path` atomically with the result of `encode_json`."""
    write_atomically(path, encode_json(value, indent=indent, allow_nan=allow_nan))
