"""The documentation's links, module paths and API reference match the repository."""

import ast
import importlib
import inspect
import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGE_PATHS = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]
API_REFERENCE = (ROOT / "docs/python.md").read_text("utf-8")
PACKAGES = [importlib.import_module(f"eyecontact.{name}") for name in ("realtime", "calibration", "engines")]
EXPORTS = {name: getattr(package, name) for package in PACKAGES for name in package.__all__}


def list_anchors(page_path):
    headings = re.findall(r"(?m)^#+ (.*)", page_path.read_text("utf-8"))
    return [re.sub(r"[^\w\- ]", "", heading).lower().replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("page_path", PAGE_PATHS, ids=lambda path: path.name)
def test_relative_links_resolve(page_path):
    for file_name, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", page_path.read_text("utf-8")):
        target_path = page_path.parent / file_name if file_name else page_path
        assert target_path.exists()
        assert not anchor or anchor in list_anchors(target_path)


def test_design_page_names_existing_modules():
    directories = ("engines", "calibration", "realtime", "tools", "tests")
    module_paths = [path.as_posix() for directory in directories for path in (ROOT / directory).rglob("*.py")]
    names = set(re.findall(r"`([\w/]+\.py)`", (ROOT / "docs/design.md").read_text("utf-8")))
    missing_names = {name for name in names if not any(path.endswith(f"/{name}") for path in module_paths)}
    assert missing_names == {"realtime/kinds/lamps.py"}  # the example that the reader adds


def test_api_reference_lists_every_export():
    assert [name for name in EXPORTS if not re.search(rf"`{name}[`(]", API_REFERENCE)] == []


def test_api_reference_signatures_match_code():
    signatures = re.findall(r"(?m)^(?:###|\|) `(\w+)\((.*?)\)`", API_REFERENCE)
    assert signatures
    for name, parameters in signatures:
        arguments = ast.parse(f"def f({parameters}): ...").body[0].args
        documented = [*arguments.args, *arguments.kwonlyargs, *filter(None, [arguments.kwarg])]
        assert [argument.arg for argument in documented] == list(inspect.signature(EXPORTS[name]).parameters), name


def test_every_export_has_docstring():
    assert [name for name, value in EXPORTS.items() if callable(value) and not value.__doc__] == []
