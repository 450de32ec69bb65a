"""Small video files in which every picture says, in stripes, when it was taken."""

from fractions import Fraction

import av
import cv2
import numpy as np

from analytics.model.box import Size
from analytics.video.resample import whole

SIZE = Size(160, 96)
RATE_HZ = 25
BITS = 10
B_FRAMES = {"bf": "2", "x264-params": "b-adapt=0:scenecut=0"}
_GRAIN = np.random.default_rng(0).integers(60, 190, (48, 160, 1), np.uint8)


def picture(tick):
    """Stripes for the tick's bits, a red corner at the top left, and a texture that slides."""
    bgr = np.full((SIZE.height, SIZE.width, 3), 128, np.uint8)
    bgr[:24, :32] = (30, 30, 220)
    bgr[24:48] = np.repeat([40 + 170 * (tick >> bit & 1) for bit in range(BITS)], 16)[:, None]
    bgr[48:] = np.roll(_GRAIN, tick, axis=1)
    return bgr


def tick_of(frame):
    stripes = frame.window(whole(frame.size_px), SIZE)[36, 8::16, 1]
    return sum(1 << bit for bit in range(BITS) if stripes[bit] > 128)


def write_clip(
    path,
    ticks=range(50),
    *,
    shows=None,
    codec="libx264",
    pixels="yuv420p",
    container=None,
    muxer=None,
    options=None,
    rate_hz=RATE_HZ,
    store=lambda bgr: bgr,
    prepare=lambda container, stream: None,
):
    """A frame at each tick of `rate_hz`, which shows that tick unless `shows` says otherwise."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with av.open(str(path), "w", format=container, options=muxer or {}) as output:
        defaults = {"g": "10", "bf": "0", "threads": "1"}
        stream = output.add_stream(codec, rate_hz, options=defaults | (options or {}))
        stream.height, stream.width = store(picture(0)).shape[:2]
        stream.pix_fmt = pixels
        prepare(output, stream)
        for tick, shown in zip(ticks, shows or ticks, strict=True):
            stored = np.ascontiguousarray(store(picture(shown)))
            frame = av.VideoFrame.from_ndarray(stored, format="bgr24")
            frame.pts, frame.time_base = tick, Fraction(1, rate_hz)
            output.mux(stream.encode(frame))
        output.mux(stream.encode(None))
    return path


def stretched(width, height):
    return lambda bgr: cv2.resize(bgr, (width, height))


def tagged(**tags):
    return lambda container, stream: container.metadata.update(tags)


def write_silence(container):
    """Call after every other stream has been added."""
    stream = container.add_stream("aac", 8000, layout="mono")
    sound = av.AudioFrame.from_ndarray(np.zeros((1, 40_000), np.float32), "fltp", "mono")
    sound.sample_rate, sound.pts = 8000, 0
    container.mux(stream.encode(sound) + stream.encode(None))
