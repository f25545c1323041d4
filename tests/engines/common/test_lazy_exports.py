import sys
from types import ModuleType

import pytest
from eyecontact.engines.common.lazy_exports import install_lazy_exports


@pytest.fixture
def package(monkeypatch):
    """Return a package that exports `floor` from `math`. Importing its last module would fail."""
    package = ModuleType("lazy_package")
    vars(package)["__all__"] = ["floor"]
    monkeypatch.setitem(sys.modules, package.__name__, package)
    install_lazy_exports(package.__name__, ("json", "math", ".missing"))
    return package


def test_export_is_loaded_from_first_module_that_defines_it(package):
    assert package.floor(1.5) == 1


def test_export_is_listed_before_it_is_loaded(package):
    assert "floor" in dir(package)
    assert "floor" not in vars(package)


def test_name_outside_all_is_not_exported(package):
    assert not hasattr(package, "ceil")
