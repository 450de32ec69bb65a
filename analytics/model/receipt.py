"""One sale at a till."""

from typing import NamedTuple


class Receipt(NamedTuple):
    time_s: float  # since 1970
    number: str  # tells those of one moment apart
