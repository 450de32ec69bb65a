"""Surveying a short run of a camera together with the footage that led up to it.

In a few minutes, whoever waits at a till or a signal would be taken for part of the empty scene.
"""

from collections.abc import Callable
from dataclasses import replace

from analytics.jobs.task import Surveyed
from analytics.model.recording import Recording


def survey_within(
    surroundings: Recording | None, recording: Recording, survey: Callable[[Recording], Surveyed]
) -> Surveyed:
    """The survey of `surroundings`, which end where `recording` does, in the latter's time."""
    if not (surroundings and all(path.exists() for path in surroundings.paths)):
        return survey(recording)
    from analytics.pipeline.survey import Survey

    surveyed, lead_s = survey(surroundings), surroundings.duration_s - recording.duration_s
    whole = Survey.from_bytes(surveyed.survey)
    periods = (
        replace(s, start_s=s.start_s - lead_s, end_s=s.end_s - lead_s) for s in whole.periods
    )
    return surveyed._replace(survey=replace(whole, periods=tuple(periods)).to_bytes())
