from types import SimpleNamespace

import pytest

from analytics.jobs import progress
from analytics.jobs.progress import SURVEY_SHARE, TRACKING_SHARE, Pace, TrackingProgress


@pytest.fixture
def clock(monkeypatch):
    now = SimpleNamespace(s=100.0)
    monkeypatch.setattr(progress, "time", SimpleNamespace(monotonic=lambda: now.s))
    return now


def test_a_pause_for_compiling_is_not_taken_for_the_pace(clock):
    pace = Pace()
    pace.remaining_s(0.0)
    clock.s += 20
    assert pace.remaining_s(0.001) is None

    for step in range(1, 5):  # 1% a second
        clock.s += 1
        remaining_s = pace.remaining_s(0.001 + step / 100)

    assert remaining_s == pytest.approx(95.9)


def test_a_resumed_run_starts_from_its_finished_segments_and_never_goes_back():
    tracking = TrackingProgress({0: (0, 100), 1: (100, 300), 2: (300, 400)}, finished=[0])
    tracking.reach(1, 200)
    tracking.reach(1, 150)  # another worker has begun it again

    assert tracking.now().fraction == pytest.approx(SURVEY_SHARE + TRACKING_SHARE / 2)
