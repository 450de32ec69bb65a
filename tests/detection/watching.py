"""Running change detection on drawn frames, with the truth standing in for a tracker."""

import cv2
import numpy as np

from analytics.model.box import Size
from analytics.pipeline.survey import survey_frames
from analytics.video.still import StillFrame

SIZE = Size(320, 180)
NO_BOXES = np.empty((0, 4))


def surveyed(frames, kind="retail"):
    return survey_frames([frames[:: -(-len(frames) // 48)]], kind)


def watch(frames, survey, protect=lambda frame: NO_BOXES):
    """The `Change` of each frame."""
    detector, changes = survey.change_detector(frames[0].time_s), []
    for frame in frames:
        changes.append(detector.detect(frame))
        detector.learn(protect(frame))
    return changes


def true_mask(simulation, frame):
    mask = simulation.mask(frame.time_s)
    return cv2.resize(mask, frame.yuv.shape[:0:-1], interpolation=cv2.INTER_NEAREST_EXACT)


def boxes_of(mask):
    stats = cv2.connectedComponentsWithStats((mask == 255).astype(np.uint8))[2][1:, :4]
    return np.hstack([stats[:, :2], stats[:, :2] + stats[:, 2:]]) - 0.5


def found_and_false(masks, truths):
    """The share of objects' pixels found, and of the picture wrongly found away from them."""
    found, true = np.array(masks) == 255, np.array(truths) == 255
    near = np.array([cv2.dilate(truth, np.ones((9, 9), np.uint8)) for truth in truths]) > 0
    return (found & true).sum() / max(1, true.sum()), (found & ~near).mean()


def floor_picture(seed=0):
    """A tiled floor with some grain, as BGR."""
    random = np.random.default_rng(seed)
    tiles = random.integers(100, 150, (9, 16, 1)) + random.integers(-12, 12, (9, 16, 3))
    picture = np.kron(tiles, np.ones((20, 20, 1))) + random.normal(0, 2, (180, 320, 1))
    return cv2.GaussianBlur(picture.astype(np.uint8), (3, 3), 0)


def with_block(picture, left, top, bgr=(40, 40, 170), width=30, height=60):
    picture = picture.copy()
    picture[top : top + height, left : left + width] = bgr
    return picture


def filmed(pictures, rate_hz=5.0, start_s=0.0):
    """Frames of `pictures`, which are converted once however often they are repeated."""
    planes = {id(picture): StillFrame(picture).yuv for picture in pictures}
    return [
        _Still(picture, planes[id(picture)], start_s + index / rate_hz)
        for index, picture in enumerate(pictures)
    ]


class _Still:
    def __init__(self, bgr, yuv, time_s):
        self.yuv, self.time_s, self.size_px = yuv, time_s, Size(*bgr.shape[1::-1])

    def luma(self, left, top, right, bottom):
        return self.yuv[0, top:bottom, left:right]
