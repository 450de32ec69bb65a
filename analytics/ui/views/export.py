"""Every format as a download, and sending the tables to a database."""

import io

import streamlit as st

from analytics.api import InputError, ReportOptions, Run, StorageError, exports
from analytics.export.study import TEMPLATES, choose_sections, documents_for, section_titles
from analytics.export.utdf import write_utdf
from analytics.geometry.georeference import is_georeferenced
from analytics.measures.reports import JUNCTION
from analytics.model.cover import COVER_LABELS
from analytics.model.scene import Scene
from analytics.render.chart_data import FilteredStudy
from analytics.storage.address import parse_address, shown_address
from analytics.ui.filters import choose_filters
from analytics.ui.parts import ask_about_start, choose_blur, choose_one, show_error, show_warnings
from analytics.ui.routes.downloads import export_url
from analytics.ui.study import require_finished, study_of
from analytics.ui.words import plain

_DOCUMENTS = {
    "pdf": ("PDF", "To print, sign and hand over."),
    "html": ("Web page", "One file with live charts, which works offline."),
    "xlsx": ("Excel workbook", "Every interval, with formulas and charts."),
}
_OF_A_ROAD = {"zip": ("Violations", "A picture and a clip of each, in a ZIP file.")}
_DATA = {
    "sql": ("SQL", "One script that loads into an empty SQLite or PostgreSQL database."),
    "csv": ("CSV", "Every position of every track."),
    "parquet": ("Parquet", "The same positions, far smaller, for data tools."),
    "mot": ("MOT", "A box for each frame, for tracking research."),
}
_ON_A_MAP = {"geojson": ("GeoJSON", "Paths, lines and zones, in their place in a GIS.")}


def show(run: Run) -> None:
    ask_about_start(run)
    if not require_finished(run):
        return
    options = choose_filters(study_of(run))
    _heading("The report", "With the filters above.")
    choices = _choose_document(study_of(run).scene)
    _show_cover(run)
    if not (blur := choose_blur()):
        st.caption("Faces and number plates will be readable in these files.")
    on_road = study_of(run).scene.kind == "traffic"
    _show_downloads(
        run, _DOCUMENTS | (_OF_A_ROAD if on_road else {}), options, blur=blur, **choices
    )
    if on_road:
        show_warnings(exports.footage_warnings(run))
    if JUNCTION.met(study_of(run).scene):
        _show_utdf(run, options)
    _heading("The data", "All of it, in metric units. A long recording can take some minutes.")
    on_a_map = is_georeferenced(study_of(run).scene)
    _show_downloads(run, _DATA | (_ON_A_MAP if on_a_map else {}), None)
    if not on_a_map:
        st.caption("With a calibration in real coordinates, there is also GeoJSON for a GIS.")
    _heading(
        "Send to a database", "The same tables as the SQL script. Sending again replaces them."
    )
    _show_sending(run)


def _heading(title: str, words: str) -> None:
    with st.container(gap=None):
        st.subheader(title, anchor=False)
        st.caption(words)


def _choose_document(scene: Scene) -> dict[str, object]:
    kinds = {kind: TEMPLATES[kind].title for kind in documents_for(scene)}
    kind = choose_one("Document", kinds, "document")
    st.caption(TEMPLATES[kind].purpose)
    titles, usual = section_titles(scene), choose_sections(scene, kind)
    with st.expander("Sections"):
        chosen = st.pills(
            "Sections",
            list(titles),
            selection_mode="multi",
            default=usual,
            format_func=titles.__getitem__,
            label_visibility="collapsed",
            key=f"sections-{kind}",
        )
    include, omit = sorted({*chosen} - {*usual}), sorted({*usual} - {*chosen})
    return {"document": kind, "include": include, "omit": omit}


def _show_cover(run: Run) -> None:
    """Each field is stored as it is left, so that no download can go without it."""
    facts, state = run.facts(), st.session_state

    def store(name: str, key: str) -> None:
        value = state[key]
        try:
            if name != "logo":
                run.describe(**{name: value})
            elif value:
                run.describe(logo=value.getvalue())
        except InputError as error:
            show_error(error)

    with st.expander("Client, job number, site, weather and logo"):
        for column, (name, label) in zip(st.columns(4), COVER_LABELS.items(), strict=True):
            key, kept = f"cover-{facts.uuid}-{name}", getattr(facts.cover, name)
            column.text_input(label, kept, 200, key, on_change=store, args=(name, key))
        key = f"logo-{facts.uuid}"
        st.file_uploader(
            "Logo", ["png", "jpg", "webp"], key=key, on_change=store, args=("logo", key)
        )
        if logo := run.logo_jpeg():
            st.image(logo, width=160, alt="The logo")
            st.button("Remove the logo", on_click=lambda: run.describe(logo=b""))


def _show_utdf(run: Run, options: ReportOptions) -> None:
    _heading("For signal timing", "The movements’ volumes, as a UTDF file.")
    try:
        cautions = write_utdf(FilteredStudy(study_of(run), options), 1, io.BytesIO())
    except InputError as error:
        st.info(plain(error))
        return
    with st.container(horizontal=True, vertical_alignment="bottom"):
        number = st.number_input("Intersection’s number in your model", 1, width=260)
        address = export_url(run, "utdf", options, intersection_id=number)
        st.link_button("UTDF", address, icon=":material/download:")
    st.caption(plain(" ".join(cautions)))


def _show_downloads(
    run: Run, formats: dict[str, tuple[str, str]], options: ReportOptions | None, **choices: object
) -> None:
    columns = st.columns(len(formats), border=True)
    for column, (file_format, (title, purpose)) in zip(columns, formats.items(), strict=True):
        column.link_button(
            title,
            export_url(run, file_format, options, **choices),
            icon=":material/download:",
            type="primary" if file_format == "pdf" else "secondary",
            width="stretch",
            key=f"download-{file_format}",
            on_click=_say_it_is_coming,
        )
        column.caption(purpose)


def _say_it_is_coming() -> None:
    st.toast("Making the file. It downloads by itself when it is ready.", duration="long")


def _show_sending(run: Run) -> None:
    with st.form("send", border=False), st.container(horizontal=True, vertical_alignment="bottom"):
        address = st.text_input(
            "Database address",
            placeholder="postgresql://user:password@server/database",
            help="Or the path of an SQLite file, on the computer where Groundtrace runs.",
            autocomplete="off",
        )
        pressed = st.form_submit_button("Send", icon=":material/database_upload:")
    if not pressed:
        return
    if not address.strip():
        show_error("Type the database’s address first.")
        return
    try:
        with st.spinner("Sending…"):
            run_id = exports.export_to_database(run, address.strip())
    except (InputError, StorageError) as error:
        show_error(error)
    else:
        where = plain(shown_address(parse_address(address.strip())))
        st.success(f"Sent to {where}. There, this study is run {run_id}.")
