"""Numba's compiler, with LLVM told to leave loops as they are written.

Our loops are short, or use explicit vectors. Unrolling and vectorising them costs more in tests
and branches than it saves, and doubles the time to compile.
"""

import gc
from typing import Any

from numba.core import compiler, lowering, typed_passes
from numba.core.compiler_machinery import register_pass

from counterplay.jit.libraries import HelperLibrary, KernelLibrary


class UnrollingLower(lowering.Lower):  # type: ignore[misc]
    """Lowers a function without automatic vectors."""

    def setup_function(self, descriptor: Any) -> None:
        """Mark the function for LLVM."""
        super().setup_function(descriptor)
        self.function.attributes.add("noimplicitfloat")  # no vectors but those written


class PlainLower(UnrollingLower):
    """Lowers a function without automatic vectors or unrolling."""

    def setup_function(self, descriptor: Any) -> None:
        super().setup_function(descriptor)
        self.function.attributes.add("optsize")  # no unrolling


class _Native(typed_passes.NativeLowering):  # type: ignore[misc]
    """Numba's step of lowering, into our own libraries."""

    def run_pass(self, state: Any) -> Any:
        if state.library is None:
            is_helper = state.flags.forceinline and state.flags.no_cpython_wrapper
            library = HelperLibrary if is_helper else KernelLibrary
            state.library = library(state.targetctx.codegen(), state.func_id.func_qualname)
            state.library.enable_object_caching()
        return super().run_pass(state)


@register_pass(mutates_CFG=True, analysis_only=False)
class _Unrolling(_Native):
    _name = "counterplay_unrolling"
    lowering_class = UnrollingLower


@register_pass(mutates_CFG=True, analysis_only=False)
class _Lowering(_Native):
    _name = "counterplay_lowering"
    lowering_class = PlainLower


class PlainLoops(compiler.CompilerBase):  # type: ignore[misc]
    """Numba's usual pipeline, with our own lowering."""

    lowering = _Lowering

    def compile_extra(self, function: Any) -> Any:
        """Compile with the garbage collector off, which would take a sixth of the time."""
        was_on = gc.isenabled()
        gc.disable()
        try:
            return super().compile_extra(function)
        finally:
            if was_on:
                gc.enable()

    def define_pipelines(self) -> list[Any]:
        """Put our lowering in the place of Numba's."""
        pipeline = compiler.DefaultPassBuilder.define_nopython_pipeline(self.state)
        pipeline.passes = [
            (self.lowering if step is typed_passes.NativeLowering else step, description)
            for step, description in pipeline.passes
            # That step fuses expressions of arrays, which cannot be made without the runtime.
            if self.state.flags.nrt or step is not typed_passes.NopythonRewrites
        ]
        pipeline.finalize()
        return [pipeline]


class UnrolledLoops(PlainLoops):
    """The same pipeline with unrolling, for a kernel with loops of a constant length."""

    lowering = _Unrolling
