"""Drop-ins for other libraries. They only translate: docs/switching.md lists each difference."""

import importlib
import sys
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from types import ModuleType

# The private names are those that pickles of the real classes refer to.
_ALIASES = {
    "pycrfsuite": "pycrfsuite",
    "pycrfsuite._logparser": "pycrfsuite.log",
    "sklearn_crfsuite": "sklearn_crfsuite",
    "sklearn_crfsuite._fileresource": "sklearn_crfsuite.estimator",
    **{
        f"sklearn_crfsuite.{name}": f"sklearn_crfsuite.{name}"
        for name in ("estimator", "metrics", "scorers", "utils")
    },
}


class _Redirection(MetaPathFinder, Loader):
    """Imports a drop-in only when it is asked for: scikit-learn is slow to import."""

    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        return ModuleSpec(name, self) if name in _ALIASES else None

    def exec_module(self, module: ModuleType) -> None:
        name = module.__name__
        sys.modules[name] = importlib.import_module(f"{__name__}.{_ALIASES[name]}")


_REDIRECTION = _Redirection()


def install() -> None:
    """Make `import pycrfsuite` and `import sklearn_crfsuite` give the drop-ins from now on.

    Call it before importing the code that uses them: that keeps whatever it has imported already.
    """
    if _REDIRECTION not in sys.meta_path:
        sys.meta_path.insert(0, _REDIRECTION)
        for name in [name for name in sys.modules if name.partition(".")[0] in _ALIASES]:
            del sys.modules[name]
