"""How pixel loops are compiled. Importing this loads numba, so only pixel code does."""

from collections.abc import Callable
from contextlib import suppress
from typing import ParamSpec, TypeVar, cast

import numba

Parameters = ParamSpec("Parameters")
Result = TypeVar("Result")


def kernel(function: Callable[Parameters, Result]) -> Callable[Parameters, Result]:
    """Compile once, cache on disk, and release the GIL so that decoding runs alongside."""
    # NaN stays meaningful: it marks unknown values. The rest of fast maths lets loops vectorise.
    fastmath = {"nsz", "arcp", "contract", "afn", "reassoc"}
    compiled = numba.njit(nogil=True, fastmath=fastmath, error_model="numpy")(function)
    with suppress(RuntimeError):  # nowhere to write: compile at every start instead
        compiled.enable_caching()
    return cast(Callable[Parameters, Result], compiled)
