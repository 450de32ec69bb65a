"""Names for the arrays that cross module boundaries."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.floating[Any]]
Ints: TypeAlias = NDArray[np.integer[Any]]
Bools: TypeAlias = NDArray[np.bool_]
Records: TypeAlias = NDArray[np.void]  # of a structured dtype
# Always uint8. The dtype is left open because OpenCV's stubs cannot promise it.
Image: TypeAlias = NDArray[Any]
