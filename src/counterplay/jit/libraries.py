"""How LLVM takes a kernel and its helpers to machine code, without doing any of it twice.

Numba optimises each function three times, and makes machine code of it with all that it calls.
Where helpers nest, that repeats the work at every level. Here only the kernel gets either.
"""

from typing import Any

from numba.core import codegen


class KernelLibrary(codegen.JITCodeLibrary):  # type: ignore[misc]
    """Holds a kernel. It is optimised once, together with all its helpers."""

    def add_ir_module(self, module: Any) -> None:
        """Leave the wrapper for Python as it is. It runs once a call, and is often the longer."""
        if module.name == "wrapper":
            for function in module.functions:
                if not function.is_declaration:
                    function.attributes.add("noinline")
                    function.attributes.add("optnone")
        super().add_ir_module(module)

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        passes, builder = self._codegen._module_pass_manager()
        passes.run(self._final_module, builder)


class HelperLibrary(KernelLibrary):
    """Holds a function that is only ever compiled into others."""

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True
        self._get_module_for_linking()  # which keeps a copy
        for function in self._final_module.functions:
            if not function.is_declaration:
                function.linkage = "available_externally"  # so it gets no machine code here
        super()._finalize_final_module()
