"""Everything, besides the files, on which stage one depends."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

Kind: TypeAlias = Literal["traffic", "retail"]
TrackerName: TypeAlias = Literal["auto", "template", "histogram", "collins", "gu"]
MatchMetric: TypeAlias = Literal["ncc", "ssd", "sad"]
MaskMethod: TypeAlias = Literal["gmm", "difference", "mean", "median", "moving-median"]


@dataclass(frozen=True, slots=True)
class AnalysisSettings:
    kind: Kind
    tracker: TrackerName = "auto"
    detector_path: str | None = None
    frame_rate_hz: float | None = None  # overrides the files' own times
