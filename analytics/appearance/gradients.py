"""Histograms of oriented gradients on a grid of cells (after Dalal and Triggs, 2005)."""

import math

import cv2
import numpy as np

from analytics.model.arrays import Floats, Image
from analytics.model.kernel import kernel

CELL = 4  # pixels
_DIRECTIONS = 12
CHANNELS = _DIRECTIONS + _DIRECTIONS // 2
_NOISE_ENERGY = 400.0  # a cell's squared gradients from noise alone, which must not be amplified
_MAX_SHARE = 0.4  # one strong edge must not drown the others


def gradient_cells(bgr: Image) -> Floats:
    """(CHANNELS, rows, columns) float32: signed directions, then the same without their sign."""
    grey = cv2.cvtColor(bgr, cv2.COLOR_BGR2GRAY)
    across = cv2.Sobel(grey, cv2.CV_32F, 1, 0, ksize=1)
    down = cv2.Sobel(grey, cv2.CV_32F, 0, 1, ksize=1)
    strength, angle = (np.asarray(part, np.float32) for part in cv2.cartToPolar(across, down))
    return _normalise(_pool(strength, angle))


@kernel
def _pool(strength: Floats, angle: Floats) -> Floats:
    """Share each gradient between two directions and four cells. The grid has a spare rim."""
    height, width = strength.shape
    cells = np.zeros((height // CELL + 2, width // CELL + 2, _DIRECTIONS + 2), np.float32)
    for y in range(height):
        row, lower = (y + CELL // 2) // CELL, ((y + CELL // 2) % CELL + 0.5) / CELL
        for x in range(width):
            column, right = (x + CELL // 2) // CELL, ((x + CELL // 2) % CELL + 0.5) / CELL
            turn = angle[y, x] * (_DIRECTIONS / (2 * math.pi))
            direction = int(turn)
            second = strength[y, x] * (turn - direction)
            for step, share in ((0, strength[y, x] - second), (1, second)):
                cells[row, column, direction + step] += share * (1 - lower) * (1 - right)
                cells[row, column + 1, direction + step] += share * (1 - lower) * right
                cells[row + 1, column, direction + step] += share * lower * (1 - right)
                cells[row + 1, column + 1, direction + step] += share * lower * right
    return cells


@kernel
def _normalise(cells: Floats) -> Floats:
    """Divide by the energy of the cells around, so that contrast and light do not matter."""
    rows, columns, half = cells.shape[0] - 2, cells.shape[1] - 2, _DIRECTIONS // 2
    energy = np.zeros((rows + 2, columns + 2), np.float32)
    for row in range(rows + 2):
        for column in range(columns + 2):
            cell = cells[row, column]
            cell[0] += cell[_DIRECTIONS] + cell[_DIRECTIONS + 1]  # a full turn
            for direction in range(half):
                energy[row, column] += (cell[direction] + cell[direction + half]) ** 2
    channels = np.empty((CHANNELS, rows, columns), np.float32)
    for row in range(rows):
        for column in range(columns):
            around = _NOISE_ENERGY
            for down in range(3):
                for across in range(3):
                    share = (2 - abs(down - 1)) * (2 - abs(across - 1)) / 4
                    around += share * energy[row + down, column + across]
            gain, cell = 1 / math.sqrt(around), cells[row + 1, column + 1]
            for direction in range(half):
                forward, backward = gain * cell[direction], gain * cell[direction + half]
                channels[direction, row, column] = min(forward, _MAX_SHARE)
                channels[direction + half, row, column] = min(backward, _MAX_SHARE)
                channels[direction + _DIRECTIONS, row, column] = min(forward + backward, _MAX_SHARE)
    return channels
