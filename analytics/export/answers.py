"""The sentences with which each document begins. A figure that is withheld is not in them."""

from collections.abc import Iterator, Mapping
from typing import TypeAlias

import numpy as np

from analytics.measures.periods import DAY_S, HOUR_S
from analytics.measures.retail.footfall import doors, in_and_out
from analytics.measures.series.over_time import ranking
from analytics.measures.tables import counted_noun, duration_text, speed_text
from analytics.model.table import Figure
from analytics.render.chart_data import FilteredStudy

Figures: TypeAlias = Mapping[str, Figure]  # those with a value, by their metric name


def _passed(filtered: FilteredStudy, figures: Figures, verb: str) -> str:
    vehicles = counted_noun(int(figures["count"].value or 0), "vehicle")
    return f"{vehicles} {verb} in {duration_text(filtered.selection.observed.total_s)}."


def of_a_junction(filtered: FilteredStudy, figures: Figures) -> Iterator[str]:
    if "count" not in figures:
        return
    yield _passed(filtered, figures, "used the junction")
    if peaks := filtered.chief_peaks:
        hours = filtered.table("peak-hours")
        for period, start_s, end_s in peaks:
            count = int(hours["count"][hours["start_s"] == start_s][0])
            yield f"{filtered.peak_title(period, start_s, end_s)}: {count:,}."
    if len(delays := filtered.table("delays")):
        top = int(delays["count"].argmax())
        name, origin, destination = (delays[key][top] for key in ("name", "origin", "destination"))
        way = name if origin in filtered.layout.bounds else f"from {origin} to {destination}"
        yield f"The busiest movement was {way} ({delays['count'][top]:,})."


def of_a_road(filtered: FilteredStudy, figures: Figures) -> Iterator[str]:
    if "count" in figures:
        yield _passed(filtered, figures, "passed")
    if v85 := figures.get("v85_kmh"):
        yield f"85% of them drove at or below {v85.text}."
    limit_kmh = filtered.study.scene.speed_limit_kmh
    if limit_kmh and (over := figures.get("over_limit_percent")):
        limit = speed_text(limit_kmh, filtered.options.units, decimals=0)
        yield f"{over.value:.0f}% were over the limit of {limit}."


def _against_before(filtered: FilteredStudy) -> Iterator[str]:
    if not (series := filtered.study.series):
        return
    whole = next(iter(ranking([filtered.selection]).records()), {})
    if isinstance(change := whole.get("change_percent"), float):
        when = "the week before" if series.lag_days == 7 else f"{series.lag_days} days before"
        than = f"{abs(change):.0f}% {'fewer' if change < 0 else 'more'} than"
        yield f"That is {than if round(change) else 'much the same as'} {when}."
    if isinstance(conversion := whole.get("conversion_percent"), float):
        yield f"There were {conversion:.0f} receipts for every 100 parties."


def of_a_shop(filtered: FilteredStudy, figures: Figures) -> Iterator[str]:
    selection = filtered.selection
    if entries := figures.get("entries"):
        observed = duration_text(selection.observed.total_s)
        noun = "entry" if entries.value == 1 else "entries"
        yield f"The shop had {entries.text} {noun} in {observed}."
        yield from _against_before(filtered)
        time_s, _ = in_and_out(selection, doors(selection))
        for noun, length_s, write in (
            ("day", DAY_S, filtered.day_label),
            ("hour", HOUR_S, filtered.moment),
        ):
            bins = selection.bins(length_s)
            if len(time_s) and selection.end_s - selection.start_s > length_s:
                totals = bins.total(time_s)
                top = int(np.nanargmax(totals))
                when = "was" if noun == "day" else "began at"
                yield f"The busiest {noun} {when} {write(bins.edges_s[top])} ({totals[top]:,.0f})."
    elif people := figures.get("tracks"):
        yield f"People tracked: {people.text}."
    if top_zone := figures.get("top_zone"):
        yield f"People spent the most time at {top_zone.text}."
    if wait := figures.get("median_wait_s"):
        yield f"The usual wait was {wait.value:.0f} s."
