"""The layering of docs/design.md: no package imports one above it, and heavy libraries stay in their packages."""

import ast
import functools
import graphlib
from collections import defaultdict
from importlib.util import resolve_name
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PACKAGES = ["engines", "calibration", "realtime", "tools"]

# Lowest first. A module belongs to the entry that is its longest prefix.
LAYERS = """
    engines.common engines calibration
    realtime.errors realtime.defaults realtime.frames realtime.processor realtime.geometry realtime.sources
    realtime.pipeline realtime.frame_rate realtime.session realtime.detection realtime.tracking realtime.sinks
    realtime.objects realtime.eyes realtime.keypoints realtime.visualization realtime.dogs realtime.gaze
    realtime.kinds realtime.pointer realtime.experiment realtime.api realtime.simulation
    realtime.gui realtime.gui.gaze realtime.gui.dogs realtime.gui.pointer realtime
    tools.datasets tools.jobs tools.study tools.keypoints tools.evaluation tools.training tools.keypoints.gui
    tools.diagnostics tools.bench tools.cli tools.bench.__main__ tools
""".split()  # noqa: SIM905

GUI_PACKAGES = ("realtime.gui", "tools.keypoints.gui")
ALLOWED_IMPORTERS = {
    "cv2": ("realtime", "tools"),
    "threading": ("engines", "realtime", "tools"),
    "onnxruntime": ("engines",),
    "PySide6": (*GUI_PACKAGES, "tools.bench"),
    "pyqtgraph": GUI_PACKAGES,
    "torch": ("tools.training", "tools.bench"),
}


def is_within(module_name, package_name):
    return f"{module_name}.".startswith(f"{package_name}.")


def find_layer_index(module_name):
    return LAYERS.index(max((layer for layer in LAYERS if is_within(module_name, layer)), key=len))


@functools.cache
def find_imports():
    """Return (importer, imported) pairs of module names, without `eyecontact.`; also those inside functions."""
    paths = [path.relative_to(ROOT) for package in PACKAGES for path in (ROOT / package).rglob("*.py")]
    module_paths = {".".join(path.with_suffix("").parts).removesuffix(".__init__"): path for path in paths}
    imports = set()
    for importer, path in module_paths.items():
        package_name = ".".join(("eyecontact", *path.parent.parts))
        for node in ast.walk(ast.parse((ROOT / path).read_text("utf-8"))):
            if isinstance(node, ast.Import):
                imports |= {(importer, alias.name.removeprefix("eyecontact.")) for alias in node.names}
            elif isinstance(node, ast.ImportFrom):
                parent = resolve_name("." * node.level + (node.module or ""), package_name).removeprefix("eyecontact.")
                names = (f"{parent}.{alias.name}" for alias in node.names)
                imports |= {(importer, name if name in module_paths else parent) for name in names}
    return sorted(imports)


def find_project_imports():
    return [(importer, imported) for importer, imported in find_imports() if imported.split(".")[0] in PACKAGES]


def test_no_module_imports_higher_layer():
    imports = find_project_imports()
    assert imports
    assert [pair for pair in imports if find_layer_index(pair[0]) < find_layer_index(pair[1])] == []


def test_every_subpackage_has_layer():
    """Otherwise it would fall into the top layer of its package, where it may import anything."""
    facades = ("realtime", "tools")
    module_names = {importer for importer, _ in find_imports()} - set(facades)
    assert [name for name in module_names if LAYERS[find_layer_index(name)] in facades] == []


def test_calibration_imports_only_common_from_engines():
    imported_names = {imported for importer, imported in find_imports() if is_within(importer, "calibration")}
    assert all(is_within(name, "engines.common") for name in imported_names if is_within(name, "engines"))


def test_siblings_have_no_import_cycle():
    """Within each layer and at every depth, a sub-package counts as one node."""
    dependencies = defaultdict(set)
    for importer, imported in find_project_imports():
        if find_layer_index(importer) != find_layer_index(imported):
            continue
        importer_path = importer.split(".")
        imported_path = imported.split(".")
        for depth in range(1, min(len(importer_path), len(imported_path)) + 1):
            if importer_path[:depth] != imported_path[:depth]:
                dependencies[".".join(importer_path[:depth])].add(".".join(imported_path[:depth]))
                break
    assert list(graphlib.TopologicalSorter(dependencies).static_order())


@pytest.mark.parametrize("library", ALLOWED_IMPORTERS)
def test_library_is_imported_only_by_allowed_packages(library):
    importers = {importer for importer, imported in find_imports() if is_within(imported, library)}
    assert importers
    allowed_packages = ALLOWED_IMPORTERS[library]
    assert [name for name in importers if not any(is_within(name, package) for package in allowed_packages)] == []
