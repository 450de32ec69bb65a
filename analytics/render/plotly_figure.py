"""Charts as Plotly figures, for the app and the HTML report. The caller shows title and note."""

import html
from typing import Any

import numpy as np
import plotly.graph_objects as go

from analytics.model.arrays import Floats
from analytics.render import theme
from analytics.render.chart import (
    BarChart,
    Chart,
    Diagram,
    Matrix,
    Plot,
    ReferenceLine,
    Sankey,
    short_number,
    shortened,
)
from analytics.render.time_axis import TimeAxis

# Without the logo and the button that shares a chart, nothing on a chart leads to another host.
PLOTLY_CONFIG = {
    "displaylogo": False,
    "responsive": True,
    "modeBarButtons": [["toImage", "zoom2d", "pan2d", "resetScale2d"]],
}


def plotly_figure(chart: Chart) -> go.Figure:
    figure = go.Figure(layout=_layout())
    match chart:
        case Plot():
            _draw_plot(figure, chart)
        case BarChart():
            _draw_ranking(figure, chart)
        case Matrix():
            _draw_matrix(figure, chart)
        case Sankey():
            _draw_sankey(figure, chart)
        case Diagram():
            _draw_diagram(figure, chart)
    return figure


def _text(plain: str) -> str:
    """Escape text, in which Plotly would read tags, links and its own templates."""
    return html.escape(plain, quote=False).replace("%{", "&#37;{").replace("$", "&#36;")


def _layout() -> dict[str, Any]:
    axis: dict[str, Any] = {
        "gridcolor": theme.RULE,
        "linecolor": theme.RULE,
        "zeroline": False,
        "automargin": True,
    }
    axis["title"] = {"font": {"size": 13, "color": theme.MUTED}, "standoff": 8}
    return {
        "template": {},
        "height": 340,
        "margin": {"l": 10, "r": 16, "t": 36, "b": 10},
        "font": {"family": theme.FONT_FAMILY, "color": theme.INK, "size": 13},
        "paper_bgcolor": theme.PAPER,
        "plot_bgcolor": theme.PAPER,
        "legend": {"orientation": "h", "x": 0, "y": 1.08, "yanchor": "bottom"},
        "hoverlabel": {"namelength": -1},
        "xaxis": axis,
        "yaxis": axis,
    }


def _draw_plot(figure: go.Figure, plot: Plot) -> None:
    for index, given in enumerate(plot.series):
        series = given.corners() if plot.style == "steps" else given
        colour = plot.colour(index)
        shared = {
            "name": _text(shortened(series.name)),
            "x": series.x,
            "y": series.y,
            "hovertext": _places(plot, series.x),
            "hovertemplate": "%{hovertext}: <b>%{y:,.4~g}</b>",
        }
        if plot.style != "steps":
            offset, width = plot.bars(index)
            figure.add_bar(offset=offset, width=width, marker_color=colour, textposition="none")
        else:
            figure.add_scatter(mode="lines", line={"color": colour, "width": 2})
        figure.data[-1].update(shared)
    figure.update_layout(
        barmode="stack" if plot.style == "stacked" else "overlay",
        showlegend=True,
        legend_traceorder="normal",
        xaxis_showgrid=False,
        yaxis={"title_text": _text(plot.y_title), "rangemode": "tozero"},
    )
    if _counts_a_few(plot):
        figure.update_yaxes(dtick=1)
    if isinstance(plot.x_axis, TimeAxis):
        _draw_time_axis(figure, plot.x_axis)
    else:
        figure.update_xaxes(title_text=_text(plot.x_axis))
    for mark in plot.marks:
        _draw_mark(figure, mark)


def _counts_a_few(plot: Plot) -> bool:
    """Whether the values are small counts, for which Plotly would put a tick at half a person."""
    marked = [mark.value for mark in plot.marks if mark.axis == "y"]
    values = np.nan_to_num(np.concatenate([marked, *(series.y for series in plot.series)]))
    stacked = len(plot.series) if plot.style == "stacked" else 1
    return bool(np.all(values == values.round()) and 0 < stacked * values.max(initial=0) <= 6)


def _places(plot: Plot, xs: Floats) -> list[str]:
    write = plot.x_axis.label if isinstance(plot.x_axis, TimeAxis) else short_number
    if plot.bin_width:
        return [f"{write(x)} to {write(x + plot.bin_width)}" for x in xs.tolist()]
    return [write(x) for x in xs.tolist()]


def _draw_time_axis(figure: go.Figure, axis: TimeAxis) -> None:
    ticks = axis.ticks()
    figure.update_xaxes(
        title_text=axis.title,
        range=[axis.start_s, axis.end_s],
        tickvals=list(ticks),
        ticktext=list(ticks.values()),
        ticks="outside",
        tickcolor=theme.RULE,
    )
    hole = {"type": "rect", "yref": "paper", "y0": 0, "y1": 1, "line": {"width": 0}}
    style = {"fillcolor": theme.UNSEEN, "opacity": 0.6, "name": "Not analysed", "layer": "below"}
    figure.layout.shapes = [
        {**hole, **style, "x0": start_s, "x1": end_s, "showlegend": index == 0}
        for index, (start_s, end_s) in enumerate(axis.shaded_s())
    ]


def _draw_mark(figure: go.Figure, mark: ReferenceLine) -> None:
    line = {"color": theme.INK, "width": 1, "dash": "dash"}
    label = {"text": _text(mark.label), "showarrow": False, "bgcolor": theme.PAPER}
    if mark.axis == "x":
        figure.add_shape(
            type="line", line=line, x0=mark.value, x1=mark.value, yref="paper", y0=0, y1=1
        )
        figure.add_annotation(x=mark.value, y=1, yref="paper", yanchor="bottom", **label)
    else:
        figure.add_shape(
            type="line", line=line, y0=mark.value, y1=mark.value, xref="paper", x0=0, x1=1
        )
        figure.add_annotation(y=mark.value, x=0, xref="paper", yanchor="bottom", **label)


def _draw_ranking(figure: go.Figure, ranking: BarChart) -> None:
    places = list(range(len(ranking.names)))
    for index, (name, values) in enumerate(ranking.values.items()):
        figure.add_bar(
            name=_text(shortened(name)),
            x=values,
            y=places,
            orientation="h",
            marker_color=[ranking.colour(row, index) for row in places],
            text=["" if np.isnan(value) else short_number(value) for value in values],
            textposition="outside",
            cliponaxis=False,
            hovertext=[_text(name) for name in ranking.names],
            hovertemplate="%{hovertext}: <b>%{text}</b>",
        )
    labels = [_text(shortened(name)) for name in ranking.names]
    figure.update_layout(
        height=110 + len(places) * (14 + 18 * len(ranking.values)),
        margin_r=48,
        showlegend=len(ranking.values) > 1,
        xaxis={"title_text": _text(ranking.value_title), "rangemode": "nonnegative"},
        yaxis={"tickvals": places, "ticktext": labels, "autorange": "reversed", "showgrid": False},
    )


def _draw_matrix(figure: go.Figure, matrix: Matrix) -> None:
    figure.add_heatmap(
        z=matrix.values,
        x=[_text(name) for name in matrix.columns],
        y=[_text(name) for name in matrix.rows],
        zmin=0,
        zmax=np.nan_to_num(matrix.values).max() or 1,  # Plotly ignores one end without the other
        xgap=2,
        ygap=2,
        colorscale=theme.SHADES,
        colorbar={"title": {"text": _text(matrix.value_title), "side": "right"}, "thickness": 12},
        hoverongaps=False,
        hovertemplate="%{y} %{x}: <b>%{z:,.4~g}</b><extra></extra>",
    )
    figure.update_layout(height=max(220, 90 + 34 * len(matrix.rows)), plot_bgcolor=theme.UNSEEN)
    figure.update_xaxes(type="category", showgrid=False, tickangle=0)
    figure.update_yaxes(type="category", showgrid=False, autorange="reversed")


def _draw_sankey(figure: go.Figure, sankey: Sankey) -> None:
    names = sankey.names
    colours = [theme.series_colour(index) for index in range(len(names))]
    sources = [names.index(link.origin) for link in sankey.links]
    figure.add_sankey(
        valueformat=",d",
        textfont={"shadow": "none", "color": theme.INK},
        node={
            "label": [_text(shortened(name)) for name in names] * 2,
            "color": colours * 2,
            "line": {"width": 0},
            "thickness": 14,
        },
        link={
            "source": sources,
            "target": [len(names) + names.index(link.destination) for link in sankey.links],
            "value": [link.count for link in sankey.links],
            "color": ["rgba({}, {}, {}, 0.35)".format(*theme.rgb(colours[s])) for s in sources],
        },
    )
    figure.update_layout(height=max(340, 36 * len(names)))


def _draw_diagram(figure: go.Figure, diagram: Diagram) -> None:
    for shape in diagram.shapes:
        figure.add_scatter(
            x=shape.outline[:, 0],
            y=shape.outline[:, 1],
            mode="none",
            fill="toself",
            fillcolor=shape.colour,
            opacity=shape.opacity,
            text=_text(shape.meaning),
            hoverinfo="text" if shape.meaning else "skip",
        )
    annotations = [
        {
            "x": label.at[0],
            "y": label.at[1],
            "text": _text(label.text),
            "xanchor": label.anchor,
            "textangle": -label.angle_deg,
            "showarrow": False,
            "font": {"weight": "bold" if label.bold else "normal"},
        }
        for label in diagram.labels
    ]
    figure.update_layout(
        height=540,
        margin_t=10,
        showlegend=False,
        annotations=annotations,
        xaxis={"visible": False, "range": [-1.6, 1.6]},  # with room for the side arms' names
        yaxis={"visible": False, "range": [-1, 1], "scaleanchor": "x"},
    )
