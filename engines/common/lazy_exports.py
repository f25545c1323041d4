"""Package exports that are imported on first use (PEP 562). This module uses only the standard library."""

import importlib
import sys
from collections.abc import Sequence


def install_lazy_exports(package_name: str, module_names: Sequence[str]) -> None:
    """Give a package a `__getattr__` and a `__dir__` that provide the names in its `__all__`.

    Args:
        package_name: The `__name__` of the package, which has already defined `__all__`.
        module_names: The relative names of the modules that define the exports. They are imported in this order until
            one has the requested name, so the cheapest to import should come first.
    """
    namespace = vars(sys.modules[package_name])

    def load_export(name: str) -> object:
        if name in namespace["__all__"]:
            for module_name in module_names:
                module = importlib.import_module(module_name, package_name)
                if hasattr(module, name):
                    namespace[name] = getattr(module, name)
                    return namespace[name]
        raise AttributeError(f"module {package_name!r} has no attribute {name!r}")

    def list_attributes() -> list[str]:
        return sorted({*namespace, *namespace["__all__"]})

    namespace["__getattr__"] = load_export
    namespace["__dir__"] = list_attributes
