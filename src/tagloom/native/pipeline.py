"""How functions that only kernels call are compiled: as far as LLVM's IR, and no further.

Numba would optimise each one and make machine code for it, though only the copy inside a kernel
ever runs. That would take over a third of the time of a first call.
"""

from typing import Any

from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler


class _ForLinking(JITCodeLibrary):
    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True

    def get_pointer_to_function(self, name: str) -> int:
        self._ensure_finalized()
        return 0

    @property
    def codegen(self) -> Any:
        """Numba asks for it only to call `set_env`, and there is no machine code to set that in."""
        return self

    def set_env(self, name: str, environment: Any) -> None:
        pass


class LinkOnly(Compiler):
    def compile_extra(self, function: Any) -> Any:
        self.state.library = _ForLinking(self.state.targetctx.codegen(), function.__qualname__)
        return super().compile_extra(function)
