"""Stage one in a single process, with no database."""

from analytics.model.coverage import Stretch
from analytics.model.recording import Recording
from analytics.model.settings import AnalysisSettings
from analytics.model.tracks import Samples, Tracks
from analytics.pipeline.join import join_segment, merge_coverage
from analytics.pipeline.segment import track_segment
from analytics.pipeline.segments import SEGMENT_S, plan_segments
from analytics.pipeline.survey import survey_recording
from analytics.tracking.deciding.joiner import Joiner
from analytics.tracking.priors import PRIORS


def track_recording(
    recording: Recording, settings: AnalysisSettings, segment_s: float = SEGMENT_S
) -> tuple[Tracks, list[Stretch]]:
    survey = survey_recording(recording, settings)
    segments = plan_segments(recording, segment_s)
    results = [track_segment(recording, segment, settings, survey) for segment in segments]
    joiner = Joiner(PRIORS[settings.kind], recording.size_px)
    batches = [join_segment(joiner, each, is_last=each is results[-1]) for each in results]
    tracks = Tracks(
        Samples.concatenate([batch.samples for batch in batches]),
        {track_id: name for batch in batches for track_id, name in batch.detected_class.items()},
        {track_id: name for batch in batches for track_id, name in batch.size_class.items()},
    )
    return tracks, merge_coverage(recording, (hole for r in results for hole in r.coverage))
