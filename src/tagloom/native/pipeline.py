"""How kernels are compiled, where that differs from Numba's way.

A function that only kernels call is taken as far as LLVM's IR. Numba would also make machine code
for it, which never runs, and which would take a third of the time of a first call.

Only loops of a fixed length are unrolled, and none is vectorised: kernels spell their vectors out.
Most loops are as short as a sentence, and preparing for long ones costs more than it saves.
"""

from typing import Any, ClassVar

from llvmlite import binding as llvm
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler


class _Library(JITCodeLibrary):
    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout


class _KernelLibrary(_Library):
    def _optimize_final_module(self) -> None:
        module = self._final_module
        builder = self._builder(0)  # This only inlines.
        builder.getModulePassManager().run(module, builder)
        for function in module.functions:  # This unrolls loops of a fixed length, and no others.
            builder = self._builder(3, unrolls=True)
            builder.getFunctionPassManager().run(function, builder)
        builder = self._builder(3)
        builder.getModulePassManager().run(module, builder)

    def _builder(self, level: int, *, unrolls: bool = False) -> Any:
        options = llvm.create_pipeline_tuning_options(speed_level=level)
        options.loop_unrolling, options.loop_interleaving = unrolls, False
        options.loop_vectorization = options.slp_vectorization = False
        return llvm.create_pass_builder(self._codegen._tm, options)


class _InnerLibrary(_Library):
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


class KernelCompiler(Compiler):
    library: ClassVar[Any] = _KernelLibrary

    def compile_extra(self, function: Any) -> Any:
        self.state.library = self.library(self.state.targetctx.codegen(), function.__qualname__)
        self.state.library.enable_object_caching()
        return super().compile_extra(function)


class InnerCompiler(KernelCompiler):
    library = _InnerLibrary
