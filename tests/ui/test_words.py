from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from analytics.api.browsing import time_choices
from analytics.model.box import Size
from analytics.model.events import Events
from analytics.model.scene import Scene
from analytics.model.study import Study
from analytics.ui import words


def study_of(duration_s, start_time):
    return Study(1, "", Size(64, 64), duration_s, Scene("traffic"), (), Events.of(), start_time)


@pytest.mark.parametrize(
    ("length_s", "text"), [(9.6, "10 s"), (60, "1 min"), (95, "1 min 35 s"), (86_400, "24 h")]
)
def test_durations(length_s, text):
    assert words.duration(length_s) == text


def test_time_choices_fall_on_the_clocks_round_times():
    study = study_of(86_400, datetime(2025, 5, 14, 7, 7))
    labels = [words.moment(study, time_s) for time_s in time_choices(study)]
    assert labels[:3] == ["14 May 07:07", "14 May 07:15", "14 May 07:30"]
    assert labels[-1] == "15 May 07:07"


def test_a_moment_names_its_year_where_the_date_comes_twice():
    study = study_of(400 * 86_400, datetime(2025, 5, 14, 7, 7))
    assert words.moment(study, 365 * 86_400) == "14 May 2026 07:07"


def test_the_hour_that_repeats_in_autumn_can_be_chosen_either_time():
    study = study_of(4 * 3600, datetime(2025, 10, 26, 1, 0, tzinfo=ZoneInfo("Europe/Paris")))
    labels = [words.moment(study, time_s) for time_s in time_choices(study)]
    assert {"02:30 CEST", "02:30 CET"} <= set(labels)
    assert len(set(labels)) == len(labels)
