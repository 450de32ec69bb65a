"""The headline figures of a shop study, and what its reader must be warned of."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from analytics.measures.periods import HOUR_S, Level
from analytics.measures.retail import queues
from analytics.measures.retail.footfall import CAPTURE, ENTRIES, doors, in_and_out, passers_by
from analytics.measures.retail.occupancy import balance_warnings, shop_level
from analytics.measures.retail.visits import MEDIAN_DWELL, dwell_percentile, stops_in
from analytics.measures.selection import Selection
from analytics.measures.statistics import percent
from analytics.measures.tables import counted_noun, headline
from analytics.model.events import Stays
from analytics.model.scene import Line, Zone
from analytics.model.table import Column, Figure
from analytics.model.trust import Caveat

MAX_CUT_PERCENT = 30  # beyond this, dwell figures rest mostly on the allowance for cut visits

VISITS = Column("visits", "Visits", "Stops in any zone, of the minimum dwell or longer.", int)
TOP_ZONE = Column("top_zone", "Top zone", "The display where people spent the most time.", str)
PEOPLE = Column("tracks", "People tracked", "Someone who leaves and returns counts again.", int)
MOST_AT_ONCE = Column("peak_people", "Most at once", "The most people in view together.", int)


def _customer_stops(selection: Selection) -> Stays:
    return stops_in(selection, [zone for zone in selection.zones() if zone.role != "staff"])


def shop_headlines(
    selection: Selection,
) -> Iterator[tuple[Iterable[Figure], Sequence[Line | Zone]]]:
    """The headline figures in groups, each with its places. No places means the whole picture."""
    if doors(selection):
        yield _at_the_door(selection), doors(selection)
    if selection.zones():
        yield _in_zones(selection), selection.zones()
    for zone in selection.zones("queue"):
        figures = queues.queue_figures(selection, zone)
        served, abandoned = figures.get(queues.SERVED), figures.get(queues.ABANDONED)
        outcome = "" if served is None else f": {served:,} served, {abandoned:,} left"
        wait = headline(queues.MEDIAN_WAIT, figures[queues.MEDIAN_WAIT], zone.name + outcome)
        yield [wait], [zone]
    if not selection.study.is_combined:  # someone whom two cameras see is two tracks
        yield _in_view(selection), []


def _at_the_door(selection: Selection) -> Iterator[Figure]:
    entries, exits = map(len, in_and_out(selection, doors(selection)))
    yield headline(
        ENTRIES, entries, f"{counted_noun(exits, 'exit')}, difference {entries - exits:+,}"
    )
    if (passing_s := passers_by(selection)) is not None:
        rate = percent(entries, entries + len(passing_s))
        yield headline(CAPTURE, rate, f"{len(passing_s):,} passed by")


def _in_zones(selection: Selection) -> Iterator[Figure]:
    stops = _customer_stops(selection)
    cut = int(np.sum(stops.cut_start | stops.cut_end))
    yield headline(VISITS, len(stops), f"{cut:,} cut short" if cut else "")
    displays = selection.zones("display")
    browsing = stops_in(selection, displays) if displays else stops
    median = replace(MEDIAN_DWELL, decimals=0)
    where = " at displays" if len(browsing) < len(stops) else ""
    yield headline(
        median, dwell_percentile(browsing, 50), counted_noun(len(browsing), "stop") + where
    )
    if len(displays) > 1 and len(browsing):
        stays = selection.stays
        spent_s = selection.seconds_during(stays.enter_s, stays.exit_s)
        minutes = {zone.name: spent_s[stays.zone == zone.name].sum() / 60 for zone in displays}
        top = max(minutes, key=minutes.__getitem__)
        yield Figure(TOP_ZONE, top, f"{minutes[top]:,.1f} person-minutes")


def _in_view(selection: Selection) -> Iterator[Figure]:
    tracks = selection.tracks
    tracks = tracks[
        selection.present & selection.counted(tracks.track_id, selection.visitor_classes)
    ]
    in_view = Level.of_intervals(tracks.start_s, tracks.end_s)
    peaks = in_view.peak(selection.bins(HOUR_S), selection.observed)
    yield headline(MOST_AT_ONCE, np.fmax.reduce(peaks), "in view")
    if not doors(selection):
        yield headline(PEOPLE, len(tracks))


def shop_caveats(selection: Selection) -> Iterator[Caveat]:
    yield from map(Caveat, balance_warnings(shop_level(selection)))
    stops = _customer_stops(selection)
    cut = int(np.sum(stops.cut_start | stops.cut_end))
    if percent(cut, len(stops)) > MAX_CUT_PERCENT:
        yield Caveat(
            f"The start or the end of {cut:,} of {counted_noun(len(stops), 'visit')} was not seen, "
            "so their dwell times are lower bounds."
        )
