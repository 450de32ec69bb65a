"""Joins a run's segments into stored tracks as they finish, while later ones are still tracked."""

from collections import deque
from collections.abc import Sequence

from analytics.jobs.claim import Claim
from analytics.model.coverage import Stretch
from analytics.model.errors import Cancelled
from analytics.model.movement import Movement
from analytics.model.recording import Recording
from analytics.model.settings import AnalysisSettings
from analytics.pipeline.segments import Segment
from analytics.storage import jobs, runs, trajectories


class Joining:
    """Stores whole tracks in short transactions. Nobody reads them before the run finishes."""

    def __init__(
        self,
        claim: Claim,
        recording: Recording,
        settings: AnalysisSettings,
        segments: Sequence[Segment],
    ) -> None:
        from analytics.tracking.deciding.joiner import Joiner
        from analytics.tracking.priors import PRIORS

        self._claim, self._waiting = claim, deque(segments)
        self._joiner = Joiner(PRIORS[settings.kind], recording.size_px)
        self._movements: list[Movement] = []
        self.track_count = 0
        self.holes: list[Stretch] = []  # what the segments could not analyse
        with claim.writing() as connection:
            trajectories.delete_tracks(connection, claim.run_id)  # of an attempt that was cut off

    @property
    def next_index(self) -> int | None:
        """Of the segment that is joined next. They go in order of time."""
        return self._waiting[0].index if self._waiting else None

    def join_next(self) -> None:
        from analytics.pipeline.join import join_segment, merge_movement
        from analytics.pipeline.segment import SegmentResult

        claim, run_id = self._claim, self._claim.run_id
        with claim.database.reading() as connection:
            stored = jobs.read_segment(connection, run_id, self._waiting.popleft().index)
        if stored is None:
            raise Cancelled(f"Run {run_id} was deleted.")
        result = SegmentResult.from_bytes(stored)
        self.holes += result.coverage
        self._movements.append(result.movement)
        tracks = join_segment(self._joiner, result, is_last=not self._waiting)
        with claim.writing() as connection:
            self.track_count += trajectories.write_tracks(connection, run_id, tracks)
            if not self._waiting:
                runs.delete_asset(connection, run_id, "movement")
                movement = merge_movement(self._movements)
                runs.write_asset(connection, run_id, "movement", movement.to_bytes())
