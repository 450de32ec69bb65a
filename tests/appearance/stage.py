"""Pictures with a patterned figure at a known place."""

import cv2
import numpy as np

from analytics.model.box import Box
from analytics.video.still import StillFrame

RED, BLUE, GREEN, GREY = (50, 50, 190), (180, 80, 40), (60, 170, 60), (125, 125, 125)


def cloth(colour, width, height, seed, contrast=22):
    """One colour, mottled in brightness."""
    noise = cv2.GaussianBlur(np.random.default_rng(seed).normal(size=(height, width)), (0, 0), 1.6)
    return (colour + contrast * (noise / noise.std())[..., None]).clip(0, 255).astype(np.uint8)


FLOOR = cloth(GREY, 320, 200, 0, contrast=8)


def figure(shirt=RED, trousers=BLUE, seed=1):
    return np.vstack([cloth(shirt, 30, 30, seed), cloth(trousers, 30, 30, seed + 100)])


def stage(*placed, ground=None, time_s=0.0):
    """Each of `placed` is a sprite and its box; later ones are in front."""
    picture = (FLOOR if ground is None else ground).astype(np.float32)
    for sprite, box in placed:
        x, y = box.width / sprite.shape[1], box.height / sprite.shape[0]
        to_picture = np.array([[x, 0, box.left + x / 2], [0, y, box.top + y / 2]])
        cover = np.ones(sprite.shape, np.float32)
        alpha = cv2.warpAffine(cover, to_picture, picture.shape[1::-1])
        drawn = cv2.warpAffine(sprite.astype(np.float32), to_picture, picture.shape[1::-1])
        picture += drawn - picture * alpha
    return StillFrame(cv2.convertScaleAbs(picture), time_s=time_s)


def at(x, y=100, scale=1.0):
    return Box.around((x, y), 30 * scale, 60 * scale)
