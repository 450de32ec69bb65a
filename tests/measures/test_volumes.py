from datetime import datetime
from zoneinfo import ZoneInfo

import numpy as np
import pytest

from tests.measures.studies import (
    GATE,
    crossing,
    line,
    path,
    report,
    road,
    study_of_events,
    study_of_paths,
)

BERLIN = ZoneInfo("Europe/Berlin")


def counted(times_s, duration_s, start_time, **more):
    cars = [crossing(time_s) for time_s in times_s]
    return study_of_events(road(), cars, (), duration_s, start_time=start_time, **more)


def forward(study, *columns, **options):
    return report("volumes", study, *columns, direction="forward", **options)


def test_bins_follow_the_clock_and_partial_ones_are_flagged():
    study = counted([0, 479.9, 480, 1379, 1380], 1500, datetime(2024, 5, 14, 7, 7))
    assert forward(study, "local_time", "count", "partial") == [
        ("2024-05-14T07:00:00", 2, True),
        ("2024-05-14T07:15:00", 2, False),
        ("2024-05-14T07:30:00", 1, True),
    ]
    assert forward(study, "observed_percent")[0] == pytest.approx(53.3, abs=0.1)


def test_an_empty_bin_is_zero_and_an_unseen_one_is_unknown():
    coverage = [(0, 900, "analysed"), (900, 1800, "missing"), (1800, 2700, "analysed")]
    assert forward(counted([5], 2700, None, coverage=coverage), "count") == [1, None, 0]


def test_the_repeated_hour_in_autumn_has_its_own_bin():
    study = counted([5400, 9000, 9001], 4 * 3600, datetime(2024, 10, 27, 1, tzinfo=BERLIN))
    hours = [(time[11:], n) for time, n in forward(study, "local_time", "count", bin_minutes=60)]
    assert hours == [
        ("01:00:00+02:00", 0),
        ("02:00:00+02:00", 1),
        ("02:00:00+01:00", 2),
        ("03:00:00+01:00", 0),
    ]


@pytest.mark.parametrize("zone", [None, BERLIN, ZoneInfo("Australia/Lord_Howe")])
def test_every_crossing_has_the_time_that_the_clock_showed(zone):
    times_s = np.sort(np.random.default_rng(0).uniform(0, 30 * 86_400, 400))
    study = counted(times_s, 30 * 86_400, datetime(2024, 10, 1, 7, 0, 0, 600_000, tzinfo=zone))
    shown = [study.local_time(time_s).isoformat("T", "seconds") for time_s in times_s]
    assert report("crossings", study, "local_time") == shown


def test_a_day_in_spring_has_23_hours_and_is_complete():
    study = counted([], 47 * 3600, datetime(2024, 3, 31, tzinfo=BERLIN))
    days = forward(study, "end_s", "partial", bin_minutes=1440)
    assert days == [(23 * 3600, False), (47 * 3600, False)]


def test_hours_follow_a_zone_that_is_45_minutes_off():
    study = counted([], 3600, datetime(2024, 5, 14, 7, 40, tzinfo=ZoneInfo("Asia/Kathmandu")))
    assert forward(study, "start_s", bin_minutes=60) == [-2400, 1200]


def quarters(counts, start_time, **more):
    times_s = np.repeat(900 * np.arange(len(counts)) + 1, counts)
    return counted(times_s, 900 * len(counts), start_time, **more)


def test_peak_hour_and_its_factor():
    study = quarters([80, 95, 120, 140, 110, 130, 90, 70], datetime(2024, 5, 14, 7))
    (peak,) = report("peak-hours", study)
    assert (peak["local_time"], peak["count"]) == ("2024-05-14T07:30:00", 500)
    assert peak["peak_hour_factor"] == pytest.approx(0.893, abs=1e-3)


def test_morning_and_evening_peak_apart_and_the_earliest_wins_a_tie():
    study = quarters([2, 2, 2, 2, 2, 0, 0, 0, 0, 1, 1, 1, 1], datetime(2024, 5, 14, 10))
    assert report("peak-hours", study, "period", "start_s", "count") == [
        ("morning", 0, 8),
        ("evening", 8100, 4),
    ]


def test_no_peak_hour_without_four_complete_bins():
    assert report("peak-hours", quarters([5, 5, 5, 5], datetime(2024, 5, 14, 7, 1))) == []


def test_seconds_lost_between_files_flag_a_bin_but_leave_the_peak_hour():
    coverage = [(0, 997, "analysed"), (997, 1000, "missing"), (1000, 3600, "analysed")]
    study = quarters([5, 5, 5, 5], None, coverage=coverage)
    assert forward(study, "partial") == [False, True, False, False]
    assert report("peak-hours", study, "count") == [20]
    assert report("coverage", study, "start_s", "state", start_s=997, end_s=999) == [
        (997, "missing")
    ]


def test_a_vehicle_at_two_lines_is_one_vehicle_of_the_peak_hour():
    both = [crossing(5, track_id=1), crossing(9, track_id=1, line="exit")]
    study = study_of_events(road([GATE, line("exit", (9, -5), (9, 5))]), both, (), 3600)
    assert report("peak-hours", study, "count") == [1]


ARMS = {"N": (0, 1), "E": (1, 0), "S": (0, -1), "W": (-1, 0)}
JUNCTION = [
    line("N", (-5, 10), (5, 10)),
    line("E", (10, -5), (10, 5)),
    line("S", (-5, -10), (5, -10)),
    line("W", (-10, 5), (-10, -5)),
]


def drive(*places):
    """Through the ends of the named arms, and the middle ("+")."""
    return path(*(20 * np.array([ARMS.get(place, (0, 0)) for place in places])).T)


@pytest.mark.parametrize("more", [{}, {"calibration": ()}])
def test_turning_matrix(more):
    routes = ["N+S", "N+S", "N+E", "S+N", "W+S", "N+N", "N+", "+E", "N+E+S"]
    study = study_of_paths(road(JUNCTION, **more), [drive(*route) for route in routes])
    assert report("turns", study, "origin", "destination", "count", "movement") == [
        ("N", "N", 1, "u-turn"),
        ("N", "E", 1, "left"),
        ("N", "S", 3, "through"),
        ("S", "N", 1, "through"),
        ("W", "S", 1, "right"),
        ("N", None, 1, "incomplete"),
        (None, "E", 1, "incomplete"),
    ]
    assert report("turns", study, "count", lines=("E",)) == [1, 1]
