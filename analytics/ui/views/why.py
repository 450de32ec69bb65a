"""Why the analysis sees what it sees: the masks, one pixel, and one object."""

import streamlit as st

from analytics.api import Run, explain
from analytics.model.box import Box
from analytics.model.settings import MaskMethod
from analytics.pipeline.explain_change import LEAD_IN_S, ChangeExplanation
from analytics.pipeline.explain_tracking import FOLLOWED_S, TrackingExplanation
from analytics.ui import parts, words
from analytics.ui.components import pick_on_picture
from analytics.ui.study import require_finished, require_footage, revision_of

_SUBJECTS = {"masks": "What changed", "pixel": "One pixel", "object": "One object"}
_METHODS: dict[MaskMethod, tuple[str, str]] = {
    "gmm": ("Gaussian mixture", "The one that the analysis uses: several colours for each pixel."),
    "difference": ("Frame difference", "Finds only the edges of a plain car, and fires on leaves."),
    "mean": ("Mean of the opening frames", "Smeared by traffic, and goes stale."),
    "median": ("Median of the opening frames", "Clean at first, and goes stale."),
    "moving-median": ("Moving median", "Stays fresh, but absorbs whoever stands still."),
}


def show(run: Run) -> None:
    is_surveyed = run.empty_scene_jpeg() is not None  # the page need not wait for the tracks
    if not ((is_surveyed or require_finished(run)) and require_footage(run)):
        return
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        subject = st.segmented_control(
            "Look at",
            list(_SUBJECTS),
            default="masks",
            required=True,
            format_func=_SUBJECTS.__getitem__,
            size="large",
            key="subject",
            bind="query-params",
        )
        time_s = _choose_moment(run)
        blur = parts.choose_blur()
    {"masks": _show_masks, "pixel": _show_pixel, "object": _show_object}[subject](run, time_s, blur)


def _choose_moment(run: Run) -> float:
    last_s, step_s, busy_s = _time_range(run)
    # A slider cannot pick one frame out of hours, so a number can be typed as well.
    state, slider = st.session_state, st.container()
    time_s = st.number_input(
        "Seconds", 0.0, last_s, busy_s, step_s, width=150, key="seconds", bind="query-params"
    )
    state["moment"] = time_s
    slider.slider(
        f"Moment: {words.clock(time_s)}",
        0.0,
        last_s,
        step=step_s,
        format="%.2f s",
        key="moment",
        on_change=lambda: state.update(seconds=state["moment"]),
    )
    return time_s


def _show_masks(run: Run, time_s: float, blur: bool) -> None:
    masks = explain.mask_pictures(run, _change(run, time_s), blur=blur)
    legend = "In the masks, white is foreground and blue is shadow."
    tiles = [("The frame", legend, _frame(run, time_s, blur))]
    tiles += [(title, note, masks[method]) for method, (title, note) in _METHODS.items()]
    for column, (title, note, picture) in zip(st.columns(3) + st.columns(3), tiles, strict=True):
        with column:
            _show_picture(title, note, picture)


def _show_pixel(run: Run, time_s: float, blur: bool) -> None:
    size_px, box_px = run.facts().size_px, explain.tracked_box(run, time_s)
    left, right = st.columns(2, gap="medium")
    with left:
        _show_heading("Click a pixel", "Try one on the ground, and one on something that moves.")
        point_px = pick_on_picture(
            _frame(run, time_s, blur),
            size_px,
            key=f"pixel-{run.id}",
            default=(box_px or Box(0, 0, *size_px)).centre,
        )
    if point_px is None or isinstance(point_px, Box):
        return
    figure, meaning = explain.pixel_view(_change(run, time_s), point_px)
    with right:
        _show_heading(
            f"The pixel at {point_px[0]:.0f}, {point_px[1]:.0f} is {meaning} in this frame",
            f"The bars are its last {LEAD_IN_S:.0f} seconds. The Gaussians also remember the rest "
            "of the recording. Its colour and its neighbours count too, and are not drawn.",
        )
        parts.show_figure(figure, "pixel-histogram")


def _show_object(run: Run, time_s: float, blur: bool) -> None:
    left, right = st.columns(2, gap="medium")
    with left:
        note = f"Every tracker follows it for {FOLLOWED_S:.0f} seconds, by its appearance alone."
        _show_heading("Drag a box around an object", note)
        box_px = pick_on_picture(
            _frame(run, time_s, blur),
            run.facts().size_px,
            key=f"object-{run.id}-{time_s}",
            mode="box",
            default=explain.tracked_box(run, time_s),
        )
    with right:
        if not isinstance(box_px, Box):
            parts.empty_state(
                "No object chosen", "Drag a box on the picture, or try another moment."
            )
            return
        tracking = _tracking(run, time_s, box_px)
        screen = st.container()
        views = explain.tracking_views(run, tracking, _choose_step(tracking), blur=blur)
        with screen:
            _show_picture("Each tracker's path", "The boxes are those of this frame.", views.paths)
    _show_trackers(views)


def _choose_step(tracking: TrackingExplanation) -> int:
    steps = tracking.steps
    if len(steps) == 1:
        return 0
    return st.select_slider(
        "Frame shown here and below",
        range(len(steps)),
        value=len(steps) // 4,
        format_func=lambda index: f"{steps[index].time_s:.2f} s",
    )


def _show_trackers(views: explain.TrackingViews) -> None:
    parts.show_charts([views.confidence], "confidence")
    st.subheader("Collins: which colours set it apart", anchor=False)
    _show_picture(
        "The 49 likelihood images, best first",
        "The object is in the middle of each. White looks like the object, and black like its "
        "surroundings. The orange ones were chosen.",
        views.likelihoods,
    )
    parts.show_charts(views.best_and_worst, "collins")
    with st.container(border=True, gap=None):
        _show_heading("How often each feature was chosen", "Over all the frames followed.")
        parts.show_figure(views.choices, "choices")
    st.subheader("Gu: which features are the object's", anchor=False)
    with st.columns([2, 1])[0]:
        _show_picture(
            f"{views.object_feature_count} object features in orange, "
            f"{views.background_feature_count} background features in blue",
            "A feature is the object's if it is much nearer to one learnt from the object than to "
            "any from the background. With fewer than three, the object is lost.",
            views.features,
        )


def _show_heading(title: str, note: str) -> None:
    with st.container(gap=None):
        st.markdown(f"**{title}**")
        st.caption(note)


def _show_picture(title: str, note: str, picture: bytes) -> None:
    _show_heading(title, note)
    st.image(picture, width="stretch")


@st.cache_data(max_entries=8, show_spinner=False, hash_funcs={Run: revision_of})
def _time_range(run: Run) -> explain.TimeRange:
    return explain.time_range(run)


@st.cache_data(max_entries=8, show_spinner=False, hash_funcs={Run: revision_of})
def _frame(run: Run, time_s: float, blur: bool) -> bytes:
    return explain.frame_picture(run, time_s, blur=blur)


@st.cache_resource(
    max_entries=3, ttl="10m", show_spinner="Detecting change…", hash_funcs={Run: revision_of}
)
def _change(run: Run, time_s: float) -> ChangeExplanation:
    return explain.change_at(run, time_s)


@st.cache_resource(
    max_entries=6, ttl="10m", show_spinner="Following the object…", hash_funcs={Run: revision_of}
)
def _tracking(run: Run, time_s: float, box_px: Box) -> TrackingExplanation:
    return explain.tracking_from(run, time_s, box_px)
