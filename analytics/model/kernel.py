"""How pixel loops are compiled. Importing this loads numba, so only pixel code does."""

from collections.abc import Callable
from contextlib import suppress
from itertools import takewhile
from typing import Any, ParamSpec, TypeVar, cast

import numba
from numba.core.caching import FunctionCache
from numba.core.runtime.nrt import rtsys
from numba.extending import register_jitable

Parameters = ParamSpec("Parameters")
Result = TypeVar("Result")

# NaN stays meaningful: it marks unknown values. The rest of fast maths lets loops vectorise.
_OPTIONS: dict[str, Any] = {
    "fastmath": {"nsz", "arcp", "contract", "afn", "reassoc"},
    "error_model": "numpy",
}
_cached: list[Any] = []


class _Cache(FunctionCache):
    def load_overload(self, signature: Any, context: Any) -> Any:
        """numba's own first loads the whole compiler, of which compiled code needs one part."""
        rtsys.initialize(context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(signature, context)  # type: ignore[no-untyped-call]


def kernel(function: Callable[Parameters, Result]) -> Callable[Parameters, Result]:
    """Compile once, cache on disk, and release the GIL so that decoding runs alongside."""
    compiled = numba.njit(nogil=True, **_OPTIONS)(function)
    with suppress(RuntimeError):  # nowhere to write: compile at every start instead
        compiled._cache = _Cache(function)  # type: ignore[no-untyped-call]
        _cached.append(compiled)
    return cast(Callable[Parameters, Result], compiled)


def subkernel(function: Callable[Parameters, Result]) -> Callable[Parameters, Result]:
    """For what only kernels call. It becomes a part of them, which compiles and loads sooner."""
    return register_jitable(**_OPTIONS)(function)


def load_cached_kernels(is_idle: Callable[[], bool]) -> None:
    """While there is time, do what each imported kernel would do when it is first called."""
    for compiled in takewhile(lambda _: is_idle(), _cached):
        with suppress(OSError):
            for signature, *_ in compiled._cache._cache_file._load_index():
                compiled.compile(signature)
