"""Read numeric, cell and struct arrays from a MAT-file of version 5 to 7, as MathWorks' "MAT-File Format" defines it.

`scipy.io.loadmat` is not used because it crashes the process on damaged files.
"""

import itertools
import math
import struct
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ....engines.common.limits import MAX_NESTING_DEPTH, MB, NESTING_TOO_DEEP, read_bytes_limited

MAX_BYTES = 16 * MB  # of the file, and of its decompressed content
MAX_DIMENSION_COUNT = 32
_HEADER_BYTES = 128
_BYTE_ORDER_BY_SIGNATURE = {b"\0\1IM": "<", b"\1\0MI": ">"}  # the header's last bytes: version and endian indicator
_SIGNATURE_BYTES = 4
_TAG_BYTES = 8  # elements are also padded to a multiple of this
_DTYPE_BY_DATA_TYPE = {1: "i1", 2: "u1", 3: "i2", 4: "u2", 5: "i4", 6: "u4", 7: "f4", 9: "f8", 12: "i8", 13: "u8"}
_COMPRESSED_DATA_TYPE = 15
_CLASS_MASK = 0xFF  # of an array's flags
_CELL_CLASS = 1
_STRUCT_CLASS = 2
_NUMERIC_CLASSES = range(6, 16)


class _Element(NamedTuple):
    data_type: int
    payload: memoryview


def read_mat_variable(path: Path, variable_name: str) -> list[Any]:
    """Return the variable's values as a flat list: numbers, one dict per struct, or the contents of all cells.

    Raises:
        ValueError: If the file is too large or damaged, or has no such variable.
    """
    content = memoryview(read_bytes_limited(path, MAX_BYTES))
    signature = bytes(content[_HEADER_BYTES - _SIGNATURE_BYTES : _HEADER_BYTES])
    if signature not in _BYTE_ORDER_BY_SIGNATURE:
        raise ValueError("it is not a MATLAB file of version 5 to 7")
    parser = _MatParser(_BYTE_ORDER_BY_SIGNATURE[signature])
    try:
        for name, values in parser.iter_variables(content[_HEADER_BYTES:]):
            if name == variable_name.encode():
                return values
    except (ValueError, zlib.error) as error:
        raise ValueError(f"it is a damaged MATLAB file ({error})") from error
    raise ValueError(f"the variable {variable_name!r} is missing")


class _MatParser:
    """A parser for the data elements of one byte order: "<" or ">"."""

    def __init__(self, byte_order: str) -> None:
        self._byte_order = byte_order

    def iter_variables(self, data: memoryview) -> Iterator[tuple[bytes, list[Any]]]:
        """Yield the name and values of each top-level array in `data`."""
        remaining_bytes = MAX_BYTES
        for element in self._iter_elements(data):
            if element.data_type == _COMPRESSED_DATA_TYPE:
                decompressor = zlib.decompressobj()
                decompressed = decompressor.decompress(element.payload, remaining_bytes + 1)
                remaining_bytes -= len(decompressed)
                if remaining_bytes < 0 or not decompressor.eof:
                    raise ValueError(f"it is truncated, or decompresses to over {MAX_BYTES // MB} MB")
                (element,) = self._iter_elements(memoryview(decompressed))
            yield self._parse_array(element, depth=0)

    def _iter_elements(self, data: memoryview) -> Iterator[_Element]:
        while data:
            if len(data) < _TAG_BYTES:
                raise ValueError("it is truncated")
            data_type, size = struct.unpack_from(f"{self._byte_order}II", data)
            if data_type >> 16:  # the small element format: size, type and up to four bytes of data fit in the tag
                size = data_type >> 16
                data_type &= 0xFFFF
                payload = data[_TAG_BYTES // 2 : _TAG_BYTES]
                data = data[_TAG_BYTES:]
            else:
                padding = 0 if data_type == _COMPRESSED_DATA_TYPE else -size % _TAG_BYTES
                payload = data[_TAG_BYTES:]
                data = payload[size + padding :]
            if len(payload) < size:
                raise ValueError("it is truncated")
            yield _Element(data_type, payload[:size])

    def _parse_numbers(self, element: _Element) -> list[Any]:
        if element.data_type not in _DTYPE_BY_DATA_TYPE:
            raise ValueError(f"the data type {element.data_type} is not numeric")
        return np.frombuffer(element.payload, self._byte_order + _DTYPE_BY_DATA_TYPE[element.data_type]).tolist()

    def _parse_leading_integer(self, element: _Element) -> int:
        values = self._parse_numbers(element)
        if not values or not isinstance(values[0], int):
            raise ValueError("an array's header is invalid")
        return values[0]

    def _parse_array(self, element: _Element, depth: int) -> tuple[bytes, list[Any]]:
        """Return the array's name and flattened values. An array of an unsupported class has the one value None."""
        if depth > MAX_NESTING_DEPTH:
            raise ValueError(NESTING_TOO_DEEP)
        if not element.payload:
            return b"", []
        flags, dimensions, name_element, *children = self._iter_elements(element.payload)
        name = bytes(name_element.payload)
        array_class = self._parse_leading_integer(flags) & _CLASS_MASK
        if array_class == _CELL_CLASS:
            values = self._parse_children(children, depth)
        elif array_class == _STRUCT_CLASS:
            name_length, names, *fields = children
            field_names = self._parse_field_names(name_length, names)
            if not field_names:
                return name, []
            structs = itertools.batched(self._parse_children(fields, depth), len(field_names), strict=True)
            values = [dict(zip(field_names, field_values, strict=True)) for field_values in structs]
        elif array_class in _NUMERIC_CLASSES:
            real_part, *_ = children
            values = self._parse_numbers(real_part)
        else:
            return name, [None]
        shape = self._parse_numbers(dimensions)
        if len(shape) > MAX_DIMENSION_COUNT or len(values) != math.prod(shape):
            raise ValueError("an array is not of its declared size")
        if array_class == _CELL_CLASS:
            return name, list(itertools.chain.from_iterable(values))
        return name, values

    def _parse_children(self, children: list[_Element], depth: int) -> list[list[Any]]:
        return [self._parse_array(child, depth + 1)[1] for child in children]

    def _parse_field_names(self, name_length: _Element, names: _Element) -> list[str]:
        """Split `names` into null-padded strings of the length that `name_length` holds."""
        length = self._parse_leading_integer(name_length)
        padded = bytes(names.payload)
        return [padded[start : start + length].rstrip(b"\0").decode() for start in range(0, len(padded), length)]
