"""The installed detector, and the choice of one for a run. Only `install` uses the network."""

import os
import tempfile
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from platformdirs import user_cache_path

from analytics.api.inputs import PathLike, printable_file_name
from analytics.export.atomic import whole_file
from analytics.model.errors import InputError
from analytics.model.settings import AnalysisSettings, DetectorModel

NAME = "yolox_nano.onnx"
URL = f"https://github.com/Megvii-BaseDetection/YOLOX/releases/download/0.1.1rc0/{NAME}"
SHA256 = "c789161ed43c8269fcd4e67c67eeeb4e80c622da2eb296a20bc6007bd18a0b7d"
SIZE_BYTES = 3_659_407
MAX_BYTES = 500 * 2**20  # an unfinished run keeps its model in the database


def installed() -> Path | None:
    return max(_folder().glob("*.onnx"), key=lambda file: file.stat().st_mtime_ns, default=None)


def install(
    source: PathLike | None = None, on_progress: Callable[[float], object] = lambda _: None
) -> DetectorModel:
    """Make YOLOX-nano, or the model at `source`, this user's default. Progress is from 0 to 1."""
    model = _download(on_progress) if source is None else read_model(source)
    file = _folder() / f"{model.name.removesuffix('.onnx')}.onnx"
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(
            f"The detector cannot be stored in {file.parent} ({error.strerror}). "
            "Set GROUNDTRACE_CACHE to a folder that can be written to."
        ) from error
    with whole_file(file) as stream:
        stream.write(model.content)
    for other in _folder().glob("*.onnx"):
        if not other.samefile(file):
            other.unlink()
    return model


def remove() -> None:
    for file in _folder().glob("*.onnx"):
        file.unlink()


def choose(detector: PathLike | None) -> DetectorModel | None:
    """The model of "auto", of "none" (or None), or of a file."""
    word = detector.lower() if isinstance(detector, str) else None
    if detector is None or word == "none":
        return None
    if word != "auto":
        return read_model(detector)
    try:
        return read_model(file) if (file := installed()) else None
    except InputError as error:
        raise InputError(
            f"The installed detector in {_folder()} is damaged. "
            "Install it again with `groundtrace detector install`, or give --detector none."
        ) from error


def read_model(file: PathLike) -> DetectorModel:
    """Refuses a file that cannot be run."""
    from analytics.detection.detector import load_detector

    path = Path(file)
    try:
        if not path.is_file():
            raise InputError(f"{file}: there is no such file. Give the detector's .onnx file.")
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"{file} is over {MAX_BYTES // 2**20} MB. Give a smaller model.")
        model = DetectorModel.of(printable_file_name(path), path.read_bytes())
    except OSError as error:
        raise InputError(f"{file} cannot be read ({error.strerror}). Check the file.") from error
    load_detector(AnalysisSettings("traffic", detector=model))
    return model


def _folder() -> Path:
    cache = os.getenv("GROUNDTRACE_CACHE") or user_cache_path("groundtrace", appauthor=False)
    return Path(cache) / "detector"


def _download(on_progress: Callable[[float], object]) -> DetectorModel:
    import pooch

    url = os.getenv("GROUNDTRACE_DETECTOR_URL") or URL
    remedy = f"Fetch {URL} on another machine, and run `groundtrace detector install --from FILE`."
    pooch.get_logger().setLevel("WARNING")
    downloader = pooch.HTTPDownloader(progressbar=_Bar(on_progress), chunk_size=2**16)
    with tempfile.TemporaryDirectory() as folder:
        try:
            file = pooch.retrieve(url, f"sha256:{SHA256}", NAME, folder, downloader=downloader)
        except OSError as error:  # which those of `requests` are too
            raise InputError(
                f"The detector could not be downloaded ({_cause(error)}). "
                f"Check the connection and try again. Or: {remedy}"
            ) from error
        except ValueError as error:
            raise InputError(
                "What was downloaded is not the detector: its SHA-256 differs, as when a network "
                f"puts a page of its own in its place. Nothing was installed. {remedy}"
            ) from error
        return read_model(file)


def _cause(error: OSError) -> str:
    """Why a download failed. Never the error's own text, which may hold a proxy's password."""
    with suppress(AttributeError):
        return f"the server answered {error.response.status_code}"  # type: ignore[attr-defined]
    return error.strerror or type(error).__name__


@dataclass
class _Bar:
    """What pooch asks of a progress bar."""

    on_progress: Callable[[float], object]
    total: int = 0
    received: int = 0

    def update(self, count: int) -> None:
        self.received += count
        self.on_progress(min(self.received / (self.total or SIZE_BYTES), 1))

    def reset(self) -> None:
        """The count must not go back, as it is only refilled."""

    def close(self) -> None:
        self.on_progress(1)
