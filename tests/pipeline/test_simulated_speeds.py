import pytest

from analytics.measures.events import measure_tracks
from analytics.model.events import Crossings, TrackSummaries
from analytics.model.settings import AnalysisSettings
from analytics.pipeline.stage_one import track_recording
from analytics.simulation.roads import passing, road
from analytics.simulation.vehicles import PAINTS, vehicle
from analytics.video.index import index_recording


@pytest.mark.parametrize("view", ["roadside", "window"])
def test_a_car_and_a_tall_lorry_get_their_own_speeds_lanes_and_classes(tmp_path, view):
    actors = [
        vehicle("car", passing(view, "westbound", 62, 2.5), PAINTS[4]),
        vehicle("truck", passing(view, "eastbound", 47, 6.5), PAINTS[0]),
    ]
    simulation = road(view, duration_s=10, rate_hz=12, uneven=True, actors=actors)
    recording = index_recording([simulation.write(tmp_path / "road.mp4")])
    tracks, coverage = track_recording(recording, AnalysisSettings("traffic"))
    events = measure_tracks([tracks], simulation.scene, recording.size_px, coverage)
    crossings = events[Crossings]

    assert crossings.time_s == pytest.approx([2.5, 6.5], abs=0.15)
    assert crossings.speed_kmh == pytest.approx([62, 47], abs=1.0)
    assert list(crossings.lane) == ["westbound", "eastbound"]
    assert list(events[TrackSummaries].object_class) == ["car", "truck"]
