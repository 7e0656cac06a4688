"""All that is unsafe or tied to the insides of Numba, LLVM or CPython."""
