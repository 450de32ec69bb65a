"""Which of a period's time counts as observed, given what each of its cameras filmed."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from analytics.measures.periods import ObservedTime
from analytics.measures.series.spans import Span, painted
from analytics.measures.tables import duration_text
from analytics.model.coverage import CoverageState, Stretch
from analytics.model.recording import looks_motion_triggered

_OUTAGE_S = 60.0  # a site's figures are cut where one of its doors was unseen for longer


@dataclass(frozen=True)
class CameraTime:
    filmed: Sequence[Span[CoverageState]]
    quiet_s: tuple[float, float] | None  # between these, nothing moved where nothing was filmed
    may_wait_for_motion: bool  # nobody has said what its gaps are


@dataclass(frozen=True)
class Timeline:
    """Times are seconds from the period's start."""

    duration_s: float
    cameras: Mapping[str, CameraTime]
    counting: Sequence[str]  # the cameras without which the whole has no total
    closed_s: Sequence[tuple[float, float]]

    @cached_property
    def _by_camera(self) -> dict[str, list[Span[CoverageState]]]:
        states = {}
        for name, own in self.cameras.items():
            layers: list[Span[CoverageState]] = [(0.0, self.duration_s, "missing")]
            if own.quiet_s:
                first_s, last_s = np.clip(own.quiet_s, 0, self.duration_s).tolist()
                layers.append((first_s, last_s, "analysed"))
            states[name] = painted([*layers, *own.filmed])
        return states

    @cached_property
    def coverage(self) -> tuple[Stretch, ...]:
        layers: list[Span[CoverageState]] = [(0.0, self.duration_s, "analysed")]
        layers += [s for name in self.counting for s in self._by_camera[name] if s[2] != "analysed"]
        layers += [(start_s, end_s, "closed") for start_s, end_s in self.closed_s]
        return tuple(Stretch(*span) for span in painted(layers))

    @property
    def cuts_s(self) -> list[tuple[float, float]]:
        """The time in which nothing counts, whatever one of the cameras saw."""
        holes = (s for s in self.coverage if s.state != "analysed" and len(self.cameras) > 1)
        outages = [(s.start_s, s.end_s) for s in holes if s.end_s - s.start_s > _OUTAGE_S]
        return [*self.closed_s, *outages]

    @property
    def has_unsettled_gaps(self) -> bool:
        for name in self.counting:
            # The time before its first footage and after its last says nothing of its recorder.
            states = self._by_camera[name]
            filmed = [span for span in states if span[2] != "missing"]
            if filmed and self.cameras[name].may_wait_for_motion:
                first_s, last_s = filmed[0][0], filmed[-1][1]
                inner = (span for span in states if first_s <= span[0] < last_s)
                stretches = (Stretch(a - first_s, b - first_s, state) for a, b, state in inner)
                if looks_motion_triggered(stretches, last_s - first_s):
                    return True
        return False

    def warnings(self) -> Iterator[str]:
        seen = ObservedTime(self.coverage)
        for name, states in self._by_camera.items():
            holes_s = [span[:2] for span in states if span[2] != "analysed"]
            lost_s = float(np.diff(seen.until(np.reshape(holes_s, (-1, 2)))).sum())
            if lost_s > _OUTAGE_S:
                yield f"{name} missed {duration_text(lost_s)}, which its zones and heat lack."
