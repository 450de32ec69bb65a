"""Loads numba's compiler, which even a cached kernel needs, at the least cost."""

import importlib
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import cpu_target

# numba imports this, and with it scipy.linalg, only to learn if it exists. No kernel uses it.
_BLAS = "scipy.linalg.cython_blas"


def load_compiler() -> None:
    with global_compiler_lock:
        if "scipy.linalg" not in sys.modules:
            sys.modules[_BLAS] = None  # type: ignore[assignment]  # makes importing it fail
            try:
                importlib.import_module("numba.np.arraymath")
            finally:
                del sys.modules[_BLAS]
        cpu_target.target_context.refresh()


@contextmanager
def compiler_loading() -> Iterator[None]:
    """For a block that begins by waiting for the decoder, which leaves the interpreter idle."""
    with ThreadPoolExecutor(1) as background:
        loading = background.submit(load_compiler)
        yield
        loading.result()
