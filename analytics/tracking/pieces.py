"""Tells a track that is only a piece of another from one that is an object of its own."""

from collections import defaultdict
from collections.abc import Iterator

from analytics.model.box import Box
from analytics.tracking.boxes import area, share_inside, stand_abreast
from analytics.tracking.observing.foreground import CONVEX, Foreground
from analytics.tracking.priors import Prior
from analytics.tracking.size_model import SizeModel
from analytics.tracking.track import Track, TrackPoint

_WHOLE_SHARE = 0.6  # of the usual box
_PROVEN_S, _PROVEN_STEPS = 2.0, 5  # a person's age, and a vehicle's steps alone
_WITHIN, _STACKED = 0.8, 0.5  # shares of a box that lie in another
_MOVED_APART = 0.4  # extents
_RECENT_STEPS = 50


def is_proven(track: Track, time_s: float, prior: Prior, sizes: SizeModel | None) -> bool:
    if sizes is None or area(track.box) < _WHOLE_SHARE * area(sizes.usual(track.box)):
        return False
    if prior.alike:
        return time_s - track.born_s > _PROVEN_S
    return sum(not step.flags for step in track.steps[-_RECENT_STEPS:]) > _PROVEN_STEPS


def is_top_of(box: Box, whole: Box) -> bool:
    return share_inside(box, whole) > _WITHIN and abs(box.top - whole.top) < 0.1 * whole.height


def pieces_among(parts: dict[Track, list[int]], foreground: Foreground) -> list[Track]:
    """The tracks that are parts of another on the same blob. `parts` holds each one's blobs."""
    time_s, prior, sizes = foreground.frame.time_s, foreground.prior, foreground.sizes
    if prior.alike and sizes and sizes.is_from_above:
        return _stacked(list(parts))
    sharing: dict[int, list[Track]] = defaultdict(list)
    for track in sorted(parts, key=lambda t: (not t.is_recognised(time_s), -t.extent)):
        if parts[track]:
            sharing[parts[track][0]].append(track)
    pieces: list[Track] = []
    for blob, group in sharing.items():
        for rank, track in enumerate(group[1:], 1):
            if not (track.is_recognised(time_s) or is_proven(track, time_s, prior, sizes)):
                hosts = (host for host in group[:rank] if host not in pieces)
                if any(_is_piece(track, host, blob, foreground) for host in hosts):
                    pieces.append(track)
    return pieces


def _is_piece(track: Track, host: Track, blob: int, foreground: Foreground) -> bool:
    if _were_apart(track, host):
        return False
    if foreground.is_one([blob]) or share_inside(track.box, host.box) > _WITHIN:
        return True
    any_size = not (foreground.prior.alike or host.is_recognised(foreground.frame.time_s))
    return any_size and foreground.blobs.solidity(blob) > CONVEX


def _stacked(tracks: list[Track]) -> list[Track]:
    """From above nobody hides another, so of two tracks in one place the younger is a mistake."""
    kept: list[Track] = []
    for track in sorted(tracks, key=lambda track: track.born_s):
        shares = (max(share_inside(track.box, k.box), share_inside(k.box, track.box)) for k in kept)
        if all(share < _STACKED for share in shares):
            kept.append(track)
    return [track for track in tracks if track not in kept]


def _were_apart(a: Track, b: Track) -> bool:
    """Whether two tracks have stood side by side, or further off than parts of one object do."""
    count = min(len(a.steps), len(b.steps))

    def earlier(most: int, stride: int = 1) -> Iterator[tuple[TrackPoint, TrackPoint]]:
        return ((a.steps[~back], b.steps[~back]) for back in range(0, min(count, most), stride))

    alone = ((x.box, y.box) for x, y in earlier(_RECENT_STEPS) if not x.flags | y.flags)
    if sum(stand_abreast(*boxes) for boxes in alone) >= 2:
        return True
    now = _between(a.box, b.box)
    return any(
        _between(x.box, y.box) - now > _MOVED_APART for x, y in earlier(count, 1 + count // 12)
    )


def _between(a: Box, b: Box) -> float:
    """In extents of `b`."""
    return float(abs(complex(*a.centre) - complex(*b.centre)) / area(b) ** 0.5)
