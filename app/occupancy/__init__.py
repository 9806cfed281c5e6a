"""Room occupancy from smart-home sensors: `fit` a table, ask a running service with `Client`, or use the `mixture`."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from occupancy import mixture
    from occupancy.errors import OccupancyError
    from occupancy.library.client import Client
    from occupancy.library.fitted import FittedModel, load
    from occupancy.library.fitting import fit
else:
    _MODULES = {
        "Client": "library.client",
        "FittedModel": "library.fitted",
        "OccupancyError": "errors",
        "fit": "library.fitting",
        "load": "library.fitted",
    }

    def __getattr__(name: str) -> object:
        """Each part is loaded when it is first used, so that the command line starts quickly."""
        if name == "mixture":
            return import_module(f"{__name__}.mixture")
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})


__all__ = ["Client", "FittedModel", "OccupancyError", "fit", "load", "mixture"]
