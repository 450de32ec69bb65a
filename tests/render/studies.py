"""Long studies with a hole in their footage, under names that would be markup somewhere."""

from dataclasses import replace
from datetime import datetime
from zoneinfo import ZoneInfo

import numpy as np

from tests.measures.studies import crossing, line, road, shop, stay, study_of_events, zone

NORTH = "<a href='x'>Nord</a>"
EAST = "Улица Őrs & <b>Οδός"
SOUTH = "{=1+1}"
WEST = "=O'Neil\\ </script>%{x}"
START = datetime(2026, 5, 12, 7, 7, tzinfo=ZoneInfo("Europe/Paris"))
HOLE_S = (5400, 7200)

# Forward is into the junction at every arm.
ARMS = (
    line(NORTH, (-8, 20), (8, 20)),
    line(EAST, (20, 8), (20, -8)),
    line(SOUTH, (8, -20), (-8, -20)),
    line(WEST, (-20, -8), (-20, 8)),
)


def _around_the_hole(duration_s):
    stretches = [
        (0, HOLE_S[0], "analysed"),
        (*HOLE_S, "missing"),
        (HOLE_S[1], duration_s, "analysed"),
    ]
    return {"duration_s": duration_s, "coverage": stretches, "start_time": START}


def _arrivals_s(random, count, duration_s):
    times_s = np.sort(random.triangular(0, duration_s / 3, duration_s - 400, count))
    return times_s[(times_s < HOLE_S[0] - 400) | (times_s > HOLE_S[1])].tolist()


def busy_junction(vehicles=300, duration_s=10_800, entering_along=0.3):
    random, crossings = np.random.default_rng(1), []
    for track_id, time_s in enumerate(_arrivals_s(random, vehicles, duration_s), 1):
        origin = random.choice(4, p=[0.4, 0.15, 0.3, 0.15])
        turn = random.choice(4, p=[0.02, 0.2, 0.58, 0.2])
        speed_kmh = random.normal(42, 7)
        way_in = {"line": ARMS[origin].name, "along_line": entering_along}
        way_out = {"line": ARMS[(origin + turn) % 4].name, "along_line": 1 - entering_along}
        crossings.append(crossing(time_s, speed_kmh, track_id=track_id, **way_in))
        if track_id % 25:
            way_out["direction"] = "backward"
            crossings.append(crossing(time_s + 4, speed_kmh + 2, track_id=track_id, **way_out))
    scene = replace(road(ARMS, speed_limit_kmh=50), north_up=True)
    return study_of_events(scene, crossings, **_around_the_hole(duration_s))


def busy_shop(people=300, duration_s=100_000):
    random, crossings, stays = np.random.default_rng(2), [], []
    zones = [
        zone(name, 20 * k - 60, 10, 20 * k - 45, 30) for k, name in enumerate([NORTH, EAST, WEST])
    ]
    zones += [zone("queue", 20, 0, 40, 9, role="queue"), zone("till", 41, 0, 50, 9, role="service")]
    for track_id, time_s in enumerate(_arrivals_s(random, people, duration_s), 1):
        crossings.append(crossing(time_s, line="door", track_id=track_id))
        for index in [*random.permutation(3)[:2], *[3, 4] * (track_id % 2)]:
            exit_s = time_s + 1 + min(random.exponential(12 + 8 * index), 80)
            stays.append(stay(zones[index].name, time_s + 1, exit_s, track_id=track_id))
            time_s = exit_s
        crossings.append(crossing(time_s + 3, line="door", direction="backward", track_id=track_id))
    scene = shop((line("door", (0, -50), (0, -30)),), tuple(zones))
    return study_of_events(scene, crossings, stays, **_around_the_hole(duration_s))
