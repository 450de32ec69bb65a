"""Loads stage one and its compiled kernels at the least cost."""

import importlib
import sys
from collections.abc import Callable

# numba imports this, and with it scipy.linalg, only to learn if it exists. No kernel uses it.
_BLAS = "scipy.linalg.cython_blas"


def load_stage_one(is_idle: Callable[[], bool] = lambda: False) -> None:
    """Kernels are loaded too, for as long as the caller `is_idle`."""
    from analytics.model.kernel import load_cached_kernels

    importlib.import_module("analytics.pipeline.segment")
    _import_array_maths()
    load_cached_kernels(is_idle)


def _import_array_maths() -> None:
    from numba.core.compiler_lock import global_compiler_lock

    with global_compiler_lock:
        if "scipy.linalg" not in sys.modules:
            sys.modules[_BLAS] = None  # type: ignore[assignment]  # makes importing it fail
            try:
                importlib.import_module("numba.np.arraymath")
            finally:
                del sys.modules[_BLAS]
