import ast
import importlib
from pathlib import Path

import pytest
from eyecontact import realtime


def test_lazy_exports_match_typed_imports():
    tree = ast.parse(Path(realtime.__file__).read_text("utf-8"))
    typed_exports = {
        alias.name: getattr(importlib.import_module(f".{node.module}", realtime.__name__), alias.name)
        for node in ast.walk(tree)
        if isinstance(node, ast.ImportFrom) and node.level == 1
        for alias in node.names
    }
    assert {name: getattr(realtime, name) for name in realtime.__all__} == typed_exports


def test_every_export_resolves():
    assert [getattr(realtime, name).__name__ for name in realtime.__all__] == realtime.__all__


def test_unknown_export_raises_attribute_error():
    with pytest.raises(AttributeError, match="no attribute 'missing'"):
        _ = realtime.missing
