"""Runs stage one on a drawn scene, and says which actor each track followed."""

import numpy as np

from analytics.model.settings import AnalysisSettings
from analytics.pipeline.segments import SEGMENT_S
from analytics.pipeline.stage_one import track_recording
from analytics.simulation.truth import true_tracks
from analytics.tracking.boxes import overlaps
from analytics.video.index import index_recording


def tracked(simulation, folder, segment_s=SEGMENT_S, **settings):
    recording = index_recording([simulation.write(folder / "scene.mp4")])
    settings = AnalysisSettings(simulation.scene.kind, **settings)
    return track_recording(recording, settings, segment_s)[0].samples


def actors_followed(simulation, samples):
    """For each track, the actor that it overlaps most, and for what share of the actor's time."""
    actors = list(true_tracks(simulation).samples.by_track())
    followed = []
    for track in samples.by_track():
        shares = [_share_followed(actor, track) for actor in actors]
        followed.append((int(actors[np.argmax(shares)].track_id[0]), max(shares)))
    return sorted(followed)


def _share_followed(actor, track):
    edges = [np.interp(actor.time_s, track.time_s, edge, 0, 0) for edge in track.box_px.T]
    return float(np.mean(overlaps(actor.box_px, np.column_stack(edges)) > 0.3))
