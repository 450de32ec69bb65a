"""A document's kind, and the client, job number, site and weather on its first page."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

DocumentKind: TypeAlias = Literal["turning-count", "speed-study", "resident", "shop-week"]

COVER_LABELS = {
    "client": "Client",
    "job_number": "Job number",
    "site": "Site",
    "weather": "Weather",
}


@dataclass(frozen=True, slots=True)
class Cover:
    client: str = ""
    job_number: str = ""
    site: str = ""
    weather: str = ""

    @property
    def facts(self) -> list[tuple[str, str]]:
        """The label and text of each that is given."""
        return [
            (label, text) for key, label in COVER_LABELS.items() if (text := getattr(self, key))
        ]
