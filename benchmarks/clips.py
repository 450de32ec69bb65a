"""The timing footage: highway-overpass, scaled or played over and over."""

from dataclasses import replace
from itertools import cycle, islice

import av
import numpy as np

from analytics.parsing.scene.file import read_scene, scene_to_json
from benchmarks.reference import clip_folder, clip_video

CLIP = "highway-overpass"
OWN_HEIGHT_PX = 360
RATE_HZ = 25
BITS_PER_SECOND_AT_1080P = 4_000_000


def scaled(folder, height_px):
    """The clip and its scene at a height. Above its own, it is H.264 with no B-frames."""
    if height_px == OWN_HEIGHT_PX:
        return clip_video(CLIP), clip_folder(CLIP) / "scene.json"
    video, scene = folder / f"{height_px}p.mp4", folder / f"{height_px}p.json"
    if not scene.exists():
        encode(video, height_px)
        scene.write_text(scene_to_json(_scaled_scene(height_px / OWN_HEIGHT_PX)))
    return video, scene


def encode(video, height_px, codec="libx264", frame_count=None):
    with av.open(clip_video(CLIP)) as source, av.open(video, "w") as output:
        options = {"bf": "0", "preset": "veryfast", "x265-params": "log-level=none"}
        stream = output.add_stream(codec, source.streams.video[0].average_rate, options)
        stream.width, stream.height = height_px * 16 // 9, height_px
        stream.bit_rate = round(BITS_PER_SECOND_AT_1080P * (height_px / 1080) ** 2)
        for frame in islice(source.decode(video=0), frame_count):
            frame = frame.reformat(stream.width, stream.height, interpolation="BICUBIC")
            frame.pict_type = av.video.frame.PictureType.NONE  # the encoder places keyframes
            output.mux(stream.encode(frame))
        output.mux(stream.encode())
    return video


def two_minutes_of(clip, folder):
    """Another reference clip played over and over, at its own size, and its scene.

    A slower one is brought to 25 frames a second by repeating pictures, as recorders do.
    """
    once, video = folder / f"{clip}.once.mp4", folder / f"{clip}.mp4"
    if not video.exists():
        with av.open(clip_video(clip)) as source, av.open(once, "w") as output:
            original = source.streams.video[0]
            stream = output.add_stream(
                "libx264", RATE_HZ, {"bf": "0", "g": "50", "preset": "veryfast"}
            )
            stream.width, stream.height = original.width, original.height
            written = 0
            for number, picture in enumerate(source.decode(original), 1):
                frame = av.VideoFrame.from_ndarray(picture.to_ndarray(format="bgr24"), "bgr24")
                while written < number * RATE_HZ / original.guessed_rate:
                    frame.pts, written = written, written + 1
                    output.mux(stream.encode(frame))
            output.mux(stream.encode())
        looped(once, video, duration_s=120)
    return video, clip_folder(clip) / "scene.json"


def _scaled_scene(factor):
    def moved(points_px):
        return tuple(map(tuple, ((np.array(points_px) + 0.5) * factor - 0.5).tolist()))

    scene = read_scene(clip_folder(CLIP) / "scene.json")
    return replace(
        scene,
        calibration=tuple(replace(p, image_px=moved([p.image_px])[0]) for p in scene.calibration),
        lines=tuple(replace(line, points_px=moved(line.points_px)) for line in scene.lines),
    )


def looped(once, path, *, plays=None, duration_s=None):
    """`once`, which has no B-frames, played over and over. Its packets are copied, not encoded."""
    with av.open(once) as source, av.open(path, "w") as output:
        stream = output.add_stream_from_template(source.streams.video[0])
        packets = [packet for packet in source.demux(video=0) if packet.size]
        time_base, step = packets[0].time_base, packets[0].duration
        count = plays * len(packets) if plays else round(duration_s / (step * time_base))
        for number, original in enumerate(islice(cycle(packets), count)):
            packet = av.Packet(bytes(original))
            packet.pts = packet.dts = number * step
            packet.duration, packet.time_base = step, time_base
            packet.is_keyframe, packet.stream = original.is_keyframe, stream
            output.mux(packet)
    return path
