"""Writing a run to a file or to another database. A failed export leaves nothing behind.

Each format's libraries are imported only when it is asked for.
"""

from collections.abc import Collection
from contextlib import AbstractContextManager, nullcontext
from functools import lru_cache
from itertools import starmap
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, TypeAlias

from analytics.api.cameras.period import Period
from analytics.api.inputs import printable_file_name
from analytics.api.run import Run
from analytics.export.atomic import whole_file
from analytics.model.errors import InputError
from analytics.model.study import ReportOptions
from analytics.storage import cameras
from analytics.storage.address import parse_address

if TYPE_CHECKING:
    from analytics.export.dataset import Dataset
    from analytics.export.document import Letterhead
    from analytics.render.footage import Footage

Destination: TypeAlias = str | PathLike[str] | BinaryIO

DATA_FORMATS = ("sql", "csv", "parquet", "mot", "geojson")
STUDY_FORMATS = ("html", "pdf", "xlsx")
_FILES_NAMED = 3
_EVERYTHING = ReportOptions()


def export_data(run: Run | Period, data_format: str, path: Destination) -> None:
    _check_format(data_format, DATA_FORMATS)
    with _opened(run, path) as stream:
        if data_format == "mot":
            _write_mot(run, stream)
        elif data_format == "geojson":
            from analytics.export.geojson import write_geojson

            write_geojson(_dataset(run), stream)
        else:
            from analytics.export.data_files import WRITERS

            WRITERS[data_format](_dataset(run), stream)


def export_to_database(run: Run | Period, address: str | Path) -> int:
    """Add the run to another database. Returns its number there, which differs if taken."""
    from analytics.export.to_database import send_to_database

    if "://" not in str(address):
        file = Path(parse_address(address).database or "")
        if not file.exists() and not file.suffix:
            raise InputError(
                f"There is no database {address}. Give a URL such as postgresql://user@host/name, "
                "or the path of a SQLite file that ends in .db."
            )
    return send_to_database(_dataset(run), address)


def export_study(
    run: Run | Period,
    study_format: str,
    path: Destination,
    options: ReportOptions = _EVERYTHING,
    *,
    document: str | None = None,
    include: Collection[str] = (),
    omit: Collection[str] = (),
    blur: bool = True,
) -> list[str]:
    """Write a document: by default the scene's own. `include` and `omit` name its sections.

    Returns warnings for whoever made the study. The document has only what its reader must know.
    """
    from analytics.api.cameras.exporting import letterhead_of, scenery_of
    from analytics.api.evidence import footage_of, plan_picture
    from analytics.export.scenery import Scenery
    from analytics.export.study import choose_document, choose_sections, compose
    from analytics.render.chart_data import FilteredStudy
    from analytics.render.fonts import missing_letters_warning

    _check_format(study_format, STUDY_FORMATS)
    if study_format == "html":
        from analytics.export.study_html import write_html as write
    elif study_format == "pdf":
        from analytics.export.study_pdf import write_pdf as write
    else:
        from analytics.export.study_xlsx import write_xlsx as write

    study = run.study()
    letterhead = _letterhead(run) if isinstance(run, Run) else letterhead_of(run)
    kind = choose_document(study.scene, document)
    names = choose_sections(study.scene, kind, include, omit, over_time=bool(study.series))
    with _opened(run, path) as stream:
        if isinstance(run, Run):
            footage, with_clips = footage_of(run, options, blur=blur), study_format == "html"
            scenery = Scenery(footage, run.trajectories(), plan_picture(run), with_clips)
        else:
            scenery = scenery_of(run, blur=blur)
        filtered, is_workbook = FilteredStudy(study, options), study_format == "xlsx"
        made = compose(filtered, kind, names, letterhead, scenery, is_workbook=is_workbook)
        write(made, stream)
    texts = [study.name, letterhead.notes, *(text for _, text in letterhead.cover.facts)]
    texts += [f"{line.name}{line.street or ''}" for line in study.scene.lines]
    texts += [zone.name for zone in study.scene.zones]
    has_cases = any(section.cases for section in made.sections)
    of_cases = footage_warnings(run) if has_cases and isinstance(run, Run) else []
    return [*made.warnings, *missing_letters_warning("".join(texts)), *of_cases]


def _letterhead(run: Run) -> "Letterhead":
    from analytics.export.document import Letterhead

    facts, settings = run.facts(), run.facts().settings
    files = [printable_file_name(file) for file in facts.files]
    if len(files) > _FILES_NAMED:
        files = [f"{len(files)} files, {files[0]} to {files[-1]}"]
    detector = f"detector {settings.detector.label}" if settings.detector else "no detector"
    rate = f", {settings.frame_rate_hz:g} frames/s as given" if settings.frame_rate_hz else ""
    how = f"run {facts.id}: tracker {settings.tracker}, {detector}{rate}"
    source = [
        ("Footage", f"{', '.join(files)} ({facts.size_px.width} × {facts.size_px.height} px)"),
        ("Analysis", f"Groundtrace {facts.version}, {how}"),
    ]
    caveats = ["The start time is taken from the files, and is not confirmed."]
    return Letterhead(
        facts.cover, run.logo_jpeg(), facts.notes, source, caveats * bool(facts.start_warning)
    )


def export_utdf(
    run: Run | Period,
    path: Destination,
    options: ReportOptions = _EVERYTHING,
    *,
    intersection_id: int = 1,
) -> list[str]:
    """A junction's volumes, for signal-timing tools. Returns warnings of what is left out."""
    from analytics.export.utdf import write_utdf
    from analytics.render.chart_data import FilteredStudy

    with _opened(run, path) as stream:
        return write_utdf(FilteredStudy(run.study(), options), intersection_id, stream)


def export_violations(
    run: Run | Period, path: Destination, options: ReportOptions = _EVERYTHING, *, blur: bool = True
) -> list[str]:
    """A ZIP file: the `violations` table, and a picture and a clip for each of its rows.

    Returns the warnings that it also holds.
    """
    from analytics.api.evidence import footage_of
    from analytics.export.violations import write_archive
    from analytics.measures.reports import build_report

    @lru_cache(maxsize=1)
    def footage(run_id: int) -> "Footage":
        return footage_of(Run(run.workspace, run_id), ReportOptions(units=options.units), blur=blur)

    def locate(track_id: int, time_s: float) -> tuple[Run, int, float]:
        return run.locate(track_id, time_s) if isinstance(run, Period) else (run, track_id, 0.0)

    def find(track_id: int, time_s: float) -> tuple["Footage", int, float]:
        own, own_id, zero_s = locate(track_id, time_s)
        return footage(own.id), own_id, zero_s

    violations = build_report("violations", run.study(), options)  # the app gives a whole page's
    moments = zip(violations["track_id"].tolist(), violations["time_s"].tolist(), strict=True)
    shown = {own.id: own for own, *_ in starmap(locate, moments)}.values()
    with _opened(run, path) as stream:
        warnings = footage_warnings(*shown) if isinstance(run, Period) else footage_warnings(run)
        write_archive(violations, find, warnings, stream)
    return warnings


def footage_warnings(*runs: Run) -> list[str]:
    if not (missing := list(dict.fromkeys(file for run in runs for file in run.missing_files()))):
        return []
    more = f" and {len(missing) - 1:,} more" if missing[1:] else ""
    return [
        f"Some footage was deleted or moved ({printable_file_name(missing[0])}{more}). "
        "What happened in it has no clip, and its picture is a box on the empty scene."
    ]


def _opened(run: Run | Period, path: Destination) -> AbstractContextManager[BinaryIO]:
    return (
        whole_file(checked_output(run, path))
        if isinstance(path, str | PathLike)
        else nullcontext(path)
    )


def checked_output(run: Run | Period, path: str | PathLike[str]) -> Path:
    """Refuses a slip of the keyboard that would replace the database or any run's footage."""
    output, database = Path(path), run.workspace.database.file
    precious = [file for facts in run.workspace.runs() for file in facts.files]
    with run.workspace.database.reading() as connection:
        precious += [output] if cameras.is_footage(connection, output.resolve()) else []
    if database:
        precious += [Path(f"{database}{ending}") for ending in ("", "-wal", "-shm")]
    if output.exists() and any(file.exists() and output.samefile(file) for file in precious):
        raise InputError(
            f"Writing {output} would replace the database or a run's footage. Choose another name."
        )
    return output


def _check_format(name: str, known: Collection[str]) -> None:
    if name not in known:
        raise InputError(f"There is no format {name!r} here. Use one of: {', '.join(known)}.")


def _dataset(run: Run | Period) -> "Dataset":
    from analytics.export.dataset import Dataset

    if isinstance(run, Period):
        from analytics.api.cameras.exporting import dataset_of

        return dataset_of(run)
    return Dataset(run.facts(), run.study(), run.track_batches)


def _write_mot(source: Run | Period, stream: BinaryIO) -> None:
    """A camera's frames are numbered through the period, as if its footage were one video."""
    from analytics.api.cameras.pieces import Piece
    from analytics.export.mot import mot_text
    from analytics.measures.ground.tracks import drop_ignored
    from analytics.measures.points import without_excluded

    if isinstance(source, Period) and len(source.cameras) > 1:
        raise InputError("MOT is of one camera's picture. Give --camera in place of --site.")
    frames_before = 0
    for piece in source.assembly.pieces() if isinstance(source, Period) else [Piece(source)]:
        run, study, times_s = piece.run, piece.run.study(), piece.run.recording().frame_times_s
        times_s = times_s[piece.holds(times_s)]
        batches = (without_excluded(tracks.samples, study) for tracks in run.track_batches())
        kept = (piece.renumbered(drop_ignored(samples, study.scene)) for samples in batches)
        stream.writelines(map(str.encode, mot_text(kept, times_s, run.camera(), frames_before)))
        frames_before += len(times_s)
