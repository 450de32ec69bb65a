"""Loads stage one and numba's compiler, which even a cached kernel needs, at the least cost."""

import importlib
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

# numba imports this, and with it scipy.linalg, only to learn if it exists. No kernel uses it.
_BLAS = "scipy.linalg.cython_blas"
_STAGE_ONE = "analytics.pipeline.segment"


def load_stage_one(is_idle: Callable[[], bool] = lambda: False) -> None:
    """Kernels are loaded too, for as long as the caller `is_idle`."""
    from analytics.model.kernel import load_cached_kernels

    importlib.import_module(_STAGE_ONE)
    _load_compiler()
    load_cached_kernels(is_idle)


def _load_compiler() -> None:
    from numba.core.compiler_lock import global_compiler_lock
    from numba.core.registry import cpu_target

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
    importlib.import_module(_STAGE_ONE)
    with ThreadPoolExecutor(1) as background:
        loading = background.submit(_load_compiler)
        yield
        loading.result()
