"""How far figures can be trusted, and the user's own counts that bear on it."""

from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeAlias, get_args

from analytics.model.places import Place
from analytics.model.scene import Direction

Grade: TypeAlias = Literal["good", "check", "unreliable"]
GRADES: tuple[Grade, ...] = get_args(Grade)  # from best to worst


@dataclass(frozen=True, slots=True)
class Finding:
    """One reason for a verdict, in whole sentences."""

    grade: Grade
    reason: str
    remedy: str = ""


@dataclass(frozen=True, slots=True)
class Verdict:
    """A list of findings, graded by the worst of them."""

    findings: tuple[Finding, ...]

    @property
    def grade(self) -> Grade:
        return max((finding.grade for finding in self.findings), key=GRADES.index)

    @property
    def reason(self) -> str:
        return " ".join(dict.fromkeys(finding.reason for finding in self._telling))

    @property
    def remedy(self) -> str:
        return " ".join(dict.fromkeys(f.remedy for f in self._telling if f.remedy))

    @property
    def text(self) -> str:
        return f"{self.reason} {self.remedy}".strip()

    @property
    def _telling(self) -> list[Finding]:
        """The findings to show, the worst first. Good ones are left out if there are others."""
        doubts = [finding for finding in self.findings if finding.grade != "good"]
        return sorted(doubts or self.findings, key=lambda finding: -GRADES.index(finding.grade))


class Caveat(NamedTuple):
    """What a document's reader must know, and what its maker can do about it."""

    fact: str
    advice: str = ""

    def __str__(self) -> str:
        return f"{self.fact} {self.advice}".strip()


class Mark(NamedTuple):
    """One crossing; or, with no direction, one person who was there."""

    time_s: float
    direction: Direction | None = None


@dataclass(frozen=True, slots=True)
class Check:
    """The user's blind count of one stretch at a line, or of its middle moment in an area."""

    place: Place
    start_s: float
    end_s: float
    # Both reach a little past the stretch, so that a crossing at its very end finds its partner.
    seen: tuple[Mark, ...]  # by the user
    found: tuple[Mark, ...]  # by Groundtrace, at the time of the check
    slack_s: float  # how far apart two marks of one crossing may be
