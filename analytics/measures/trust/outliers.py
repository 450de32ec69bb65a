"""Doubts about tracks that are unlike the others of their class: in size, or in speed."""

from collections.abc import Iterator

import numpy as np

from analytics.measures.ground.classes import BODY_TYPES
from analytics.measures.passages import counted_crossings, groups, spot_speeds
from analytics.measures.selection import Selection
from analytics.measures.tables import speed_text
from analytics.measures.traffic.headlines import IMPLAUSIBLE_KMH
from analytics.measures.trust.doubt import Doubt, Repair
from analytics.model.edits import DiscardSpeed, Relabel
from analytics.model.events import Soundness
from analytics.model.tracks import CLASSES, MOTOR_CLASSES

FEWEST_PEERS = 3
# Extents in the picture, as shares of the usual motor vehicle's at the same line.
VEHICLE_FROM, CYCLE_BELOW = 0.7, 0.35
WRONG_LENGTH_SIGMAS = 4.0
SAME_FAMILY_EFFECT = 0.1  # a car for a van changes no count, only the table of classes
OUTLYING_SIGMAS = 4.0
LEAST_SPREAD = 0.1  # of the median speed
_SIGMAS_PER_MAD = 1.4826


def doubtful_classes(selection: Selection) -> Iterator[Doubt]:
    """Doubts about the class of what crossed a line, unless the user has given it."""
    if selection.scene.kind != "traffic":
        return
    found = counted_crossings(selection, CLASSES)
    found = found[np.unique(found.track_id, return_index=True)[1]]
    classes = selection.class_of(found.track_id)
    is_motor = np.isin(classes, MOTOR_CLASSES)
    rivals = _by_length(selection) if selection.scene.is_calibrated else _by_extent(selection)
    settled = {key for key, said in selection.study.corrections.items() if said.object_class}
    for track_id, rival, reason in rivals:
        row = int(np.searchsorted(found.track_id, track_id))
        if track_id in settled or track_id not in found.track_id[row : row + 1]:
            continue
        others = [rival, *(name for name in CLASSES if name not in (rival, classes[row]))]
        repairs = (Repair(f"It is a {n}", Relabel(track_id, {"object_class": n})) for n in others)
        weight = SAME_FAMILY_EFFECT if is_motor[row] == (rival in MOTOR_CLASSES) else 1
        peers = np.count_nonzero(is_motor == is_motor[row])
        reason = f"It counts as a {classes[row]}, but {reason}."
        time_s = float(found.time_s[row])
        yield Doubt("doubtful class", track_id, time_s, reason, weight / peers, tuple(repairs))


def _by_length(selection: Selection) -> Iterator[tuple[int, str, str]]:
    """The vehicles whose size does not fit their class, and the class that fits best."""
    tracks = selection.tracks[np.isfinite(selection.tracks.length_m)]
    types = [body for body in BODY_TYPES if body.name != "vehicle"]
    names = np.array([body.name for body in types])
    size_m = np.column_stack([tracks.length_m, tracks.width_m, tracks.height_m])
    off = (size_m[:, None] - [b.size_m for b in types]) / np.array([b.sd_m for b in types])
    nearest = names[np.nansum(off**2, axis=2).argmin(axis=1)]
    own = selection.class_of(tracks.track_id)
    own_off = np.where(names == own[:, None], np.abs(off[..., 0]), np.inf).min(axis=1)
    for row in np.flatnonzero((own_off > WRONG_LENGTH_SIGMAS) & (nearest != own)).tolist():
        yield int(tracks.track_id[row]), str(nearest[row]), f"has the size of a {nearest[row]}"


def _by_extent(selection: Selection) -> Iterator[tuple[int, str, str]]:
    """As `_by_length` without a calibration: against others that cross the line that way."""
    rows, found = selection.study.events[Soundness], counted_crossings(selection, CLASSES)
    shares: dict[int, list[float]] = {}
    for line in selection.scene.lines:
        near = rows[(rows.kind == "line") & (rows.place == line.name)]
        for direction in ("forward", "backward"):
            crossed = found.track_id[(found.line == line.name) & (found.direction == direction)]
            own = near[np.isin(near.track_id, crossed)]
            peers_px = own.extent_px[np.isin(selection.class_of(own.track_id), MOTOR_CLASSES)]
            if len(peers_px) >= FEWEST_PEERS:
                relative = (own.extent_px / np.median(peers_px)).tolist()
                for track_id, share in zip(own.track_id.tolist(), relative, strict=True):
                    shares.setdefault(track_id, []).append(share)
    classes = selection.class_of(np.array(list(shares), int)).tolist()
    for (track_id, own_shares), name in zip(shares.items(), classes, strict=True):
        if name not in MOTOR_CLASSES and max(own_shares) > VEHICLE_FROM:
            yield track_id, "vehicle", "is as large as the motor vehicles there"
        elif name in MOTOR_CLASSES and name != "motorcycle" and max(own_shares) < CYCLE_BELOW:
            yield track_id, "bicycle", "is far smaller than the motor vehicles there"


def outlying_speeds(selection: Selection) -> Iterator[Doubt]:
    """Doubts about speeds far above the others. Slow ones are not doubted."""
    if selection.scene.kind != "traffic":
        return
    units = selection.options.units
    for _, group in groups(selection, spot_speeds(selection), ()):
        if not len(group := group[np.isfinite(group.speed_kmh)]):
            continue
        median_kmh = float(np.median(group.speed_kmh))
        spread_kmh = _SIGMAS_PER_MAD * np.median(np.abs(group.speed_kmh - median_kmh))
        # In a queue the median is a crawl, so those who flow freely set the scale.
        spread_kmh = max(spread_kmh, LEAST_SPREAD * median_kmh)
        usual_kmh = float(np.percentile(group.speed_kmh, 85, method="lower"))
        top_kmh = usual_kmh + OUTLYING_SIGMAS * spread_kmh if len(group) > FEWEST_PEERS else np.inf
        for row in np.flatnonzero(group.speed_kmh > min(top_kmh, IMPLAUSIBLE_KMH)).tolist():
            track_id, speed_kmh = int(group.track_id[row]), float(group.speed_kmh[row])
            own, usual = (speed_text(kmh, units, decimals=0) for kmh in (speed_kmh, median_kmh))
            yield Doubt(
                "outlying speed",
                track_id,
                float(group.time_s[row]),
                f"It reads {own}, where {usual} is usual.",
                (speed_kmh - median_kmh) / float(group.speed_kmh.sum()),
                (Repair("Count it, without its speed", DiscardSpeed(track_id)),),
            )
