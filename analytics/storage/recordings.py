"""A recording's index as bytes. Not a pickle, which would run code from any database opened."""

import io
import json
from dataclasses import fields, is_dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

import numpy as np

from analytics.model.box import Size
from analytics.model.coverage import Stretch
from analytics.model.recording import Packets, Recording, VideoFile

_MAKERS: dict[str, Any] = {
    "Recording": Recording,
    "VideoFile": VideoFile,
    "Packets": Packets,
    "Stretch": Stretch,
    "Size": Size,
    "path": lambda text: Path(text),
    "time": lambda text: datetime.fromisoformat(text),
    "tuple": lambda items: tuple(items),
}


def pack_recording(recording: Recording) -> bytes:
    """A line of JSON, and then the bytes of the flat arrays that it describes."""
    arrays = io.BytesIO()

    def plain(value: Any) -> Any:
        if isinstance(value, np.ndarray):
            arrays.write(value.tobytes())
            return {"is": "array", "dtype": value.dtype.str, "bytes": value.nbytes}
        if is_dataclass(value):
            parts = {field.name: plain(getattr(value, field.name)) for field in fields(value)}
            return {"is": type(value).__name__, **parts}
        if isinstance(value, Size):
            return {"is": "Size", "width": int(value.width), "height": int(value.height)}
        if isinstance(value, tuple):
            return {"is": "tuple", "items": [plain(item) for item in value]}
        if isinstance(value, Path | datetime):
            return {"is": "path" if isinstance(value, Path) else "time", "text": str(value)}
        return value.item() if isinstance(value, np.generic) else value

    return json.dumps(plain(recording)).encode() + b"\n" + arrays.getvalue()


def unpack_recording(content: bytes) -> Recording:
    stream = io.BytesIO(content)

    def make(parts: dict[str, Any]) -> Any:
        kind = parts.pop("is")
        if kind == "array":
            return np.frombuffer(stream.read(parts["bytes"]), parts["dtype"])
        return _MAKERS[kind](**parts)

    recording: Recording = json.loads(stream.readline(), object_hook=make)
    return recording
