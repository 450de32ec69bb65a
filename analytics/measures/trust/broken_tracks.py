"""Doubts about where tracks begin and end: incomplete turns, broken visits and lost crossings."""

from collections import Counter, defaultdict
from collections.abc import Iterator

import numpy as np

from analytics.geometry.shapes import line_distance, line_offsets
from analytics.measures.passages import counted_crossings
from analytics.measures.selection import Selection
from analytics.measures.trust.breaks import LONGEST_GAP_S, OVERLAP_S, Breaks, continuation_misfit
from analytics.measures.trust.doubt import Doubt, Repair
from analytics.model.edits import Join, OtherArm, Split
from analytics.model.places import Place
from analytics.model.tracks import MOTOR_CLASSES

# Where fewer of a line's vehicles cross another, as on two separate roads, one line is no fault.
MIN_COMPLETE_SHARE = 0.25
AHEAD_S = 0.5  # a lost vehicle's course is followed this far, to the arm that it was making for
LOOSER_FIT = 2.0  # for two halves of a turn, which are evidence for each other
_STAY_SLACK_S = 0.01


def _join(track_id: int, other_id: int) -> Repair:
    return Repair(f"Join it to track {other_id}", Join(track_id, other_id))


class _Junction:
    def __init__(self, selection: Selection, breaks: Breaks) -> None:
        self._scene, self._breaks = selection.scene, breaks
        self._leads_in = selection.layout.leads_in
        found = counted_crossings(selection, MOTOR_CLASSES)
        found = found[np.argsort(found.track_id, kind="stable")]
        _, firsts, counts = np.unique(found.track_id, return_index=True, return_counts=True)
        self._singles, whole = found[firsts[counts == 1]], counts > 1
        self._found, self._long = found, zip(firsts[counts > 2], counts[counts > 2], strict=True)
        origins, destinations = found.line[firsts[whole]], found.line[(firsts + counts - 1)[whole]]
        self._turns = Counter(zip(origins.tolist(), destinations.tolist(), strict=True))
        self._complete = Counter([*origins.tolist(), *destinations.tolist()])
        self._incomplete = Counter(self._singles.line.tolist())
        # Of each single crossing: whether it leads in, and the row of the end that lacks an arm.
        self._came_in = self._leads_in(self._singles)
        self._end = np.searchsorted(breaks.ends.track_id, self._singles.track_id) + self._came_in
        self._is_tracked = np.isin(self._singles.track_id, breaks.ends.track_id)

    def incomplete_turns(self) -> Iterator[Doubt]:
        ends, crossed = self._breaks.ends, set(self._found.track_id.tolist())
        halves = self._other_halves()
        for row in np.flatnonzero(self._is_tracked).tolist():
            end, line = int(self._end[row]), str(self._singles.line[row])
            complete = self._complete[line]
            is_usual = complete < MIN_COMPLETE_SHARE * (complete + self._incomplete[line])
            if ends.cause[end] == "footage" or (is_usual and len(self._scene.arms) < 3):
                continue
            track_id, came_in = int(ends.track_id[end]), bool(self._came_in[row])
            arms = self._likely_arms(end, line, came_in)
            words = "It left by {}" if came_in else "It came from {}"
            repairs = [Repair(words.format(arm.name), OtherArm(track_id, arm)) for arm in arms]
            partner = int(self._breaks.partner[end])
            if end in halves:
                repairs.insert(0, _join(track_id, halves[end]))
            elif partner >= 0 and (other_id := int(ends.track_id[partner])) not in crossed:
                # The rest of its path, which crosses no line either, gives it no arm.
                repairs.append(_join(track_id, other_id))
            turn = (line, arms[0].name) if came_in else (arms[0].name, line)
            seen = f"came in by {line}, and was not seen to leave"
            reason = f"It {seen if came_in else f'left by {line}, and was not seen to come in'}."
            effect, time_s = 1 / (self._turns[turn] + 1), float(ends.time_s[end])
            yield Doubt("incomplete turn", track_id, time_s, reason, effect, tuple(repairs))

    def odd_turns(self) -> Iterator[Doubt]:
        """Doubts about tracks that leave and come in again, having slipped to another vehicle."""
        for first, count in self._long:
            own = self._found[first : first + count]
            inward = self._leads_in(own)
            if len(self._scene.arms) > 2 and len(back := np.flatnonzero(inward[1:] > inward[:-1])):
                track_id, time_s = int(own.track_id[0]), float(own.time_s[back[0] :][:2].mean())
                reason = f"It crossed {', then '.join(own.line.tolist())}, as two vehicles would."
                repair = Repair("Split it where it turns back", Split(track_id, time_s))
                effect = 1 / max(self._turns[own.line[0], own.line[-1]], 1)
                yield Doubt("odd turn", track_id, time_s, reason, effect, (repair,))

    def _other_halves(self) -> dict[int, int]:
        """Pair the tracks that were only seen to come in with those only seen to leave."""
        ends, end = self._breaks.ends, self._end[self._is_tracked]
        lasts, firsts = end[ends.is_last[end]], end[~ends.is_last[end]]
        firsts = firsts[np.argsort(ends.time_s[firsts], kind="stable")]
        starts_s, window_s = ends.time_s[firsts], (-OVERLAP_S, LONGEST_GAP_S["traffic"])
        halves: dict[int, int] = {}
        for last in lasts.tolist():
            near = firsts[slice(*np.searchsorted(starts_s, ends.time_s[last] + np.array(window_s)))]
            misfit = continuation_misfit(
                ends[np.append(last, near)], 0 * near, 1 + np.arange(len(near))
            )
            if len(near) and misfit.min() < LOOSER_FIT and near[misfit.argmin()] not in halves:
                first = int(near[misfit.argmin()])
                halves |= {last: int(ends.track_id[first]), first: int(ends.track_id[last])}
        return halves

    def _likely_arms(self, row: int, known: str, came_in: bool) -> list[Place]:
        """Rank the arms by nearness to where the track was going, and by how usual that turn is."""
        end = self._breaks.ends[row : row + 1]
        velocity = np.column_stack([end.dx_px_s, end.dy_px_s]) * (1 if came_in else -1)
        course_px = end.point_px + velocity * np.linspace(0, AHEAD_S, 6)[:, None]

        def cost(arm: Place) -> tuple[bool, float]:
            extents = line_distance(arm.points_px, course_px).min() / end.extent_px[0]
            usual = self._turns[(known, arm.name) if came_in else (arm.name, known)]
            return arm.name == known, float(3 * np.log1p(extents) - np.log1p(usual) / 2)

        return sorted(map(Place.of, self._scene.arms), key=cost)


def turn_doubts(selection: Selection, breaks: Breaks) -> Iterator[Doubt]:
    if selection.scene.kind == "traffic" and len(selection.scene.arms) > 1:
        junction = _Junction(selection, breaks)
        yield from junction.incomplete_turns()
        yield from junction.odd_turns()


def broken_visits(selection: Selection, breaks: Breaks) -> Iterator[Doubt]:
    """Doubts about stays that are cut off in a zone, where another track soon begins."""
    if selection.scene.kind != "retail":
        return
    ends, stays = breaks.ends, selection.stays
    stops = Counter(stays.zone[selection.is_stop(stays)].tolist())
    cut = stays[stays.cut_end]
    lasts = np.searchsorted(ends.track_id, cut.track_id) + 1
    for row in np.flatnonzero(breaks.partner[lasts] >= 0).tolist():
        last, zone = int(lasts[row]), str(cut.zone[row])
        if ends.time_s[last] - cut.exit_s[row] > _STAY_SLACK_S:
            continue
        first = int(breaks.partner[last])
        track_id, other_id = int(ends.track_id[last]), int(ends.track_id[first])
        stayed_s, rest_s = (
            cut.exit_s[row] - cut.enter_s[row],
            np.ptp(ends.time_s[first : first + 2]),
        )
        if stayed_s + rest_s >= selection.options.min_dwell_s:
            reason = (
                f"It was lost in {zone} after {stayed_s:.0f} s, and another track begins there."
            )
            repairs, time_s = (_join(track_id, other_id),), float(ends.time_s[last])
            yield Doubt("broken visit", track_id, time_s, reason, 1 / (stops[zone] or 1), repairs)


def broken_crossings(selection: Selection, breaks: Breaks) -> Iterator[Doubt]:
    """Doubts about breaks at a line, which may lose a crossing or count it twice."""
    ends, found = breaks.ends, counted_crossings(selection, selection.any_class)
    for line in selection.scene.lines:
        here = found[found.line == line.name]
        ways = defaultdict(list)
        for track_id, direction in zip(
            here.track_id.tolist(), here.direction.tolist(), strict=True
        ):
            ways[track_id].append(direction)
        lasts = np.flatnonzero(ends.is_last & (breaks.partner >= 0))
        firsts, at_line = breaks.partner[lasts], breaks.at(Place.of(line))
        sides = np.sign(line_offsets(line.points_px, ends.point_px)[0])
        near = at_line[lasts] | at_line[firsts]
        for last, first in zip(lasts[near].tolist(), firsts[near].tolist(), strict=True):
            track_id, other_id = int(ends.track_id[last]), int(ends.track_id[first])
            before, after = ways[track_id][-1:], ways[other_id][:1]
            if before and before == after:
                reason = f"It ends at {line.name}, where another track begins. Both are counted."
            elif sides[last] != sides[first] and not before + after:
                reason = f"It ends at {line.name}, and another begins beyond. Neither is counted."
            else:
                continue
            repairs, time_s = (_join(track_id, other_id),), float(ends.time_s[last])
            yield Doubt("broken crossing", track_id, time_s, reason, 1 / (len(here) or 1), repairs)
