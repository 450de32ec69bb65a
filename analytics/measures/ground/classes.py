"""What an object is, judged by its measured size and its pace."""

from typing import NamedTuple

import numpy as np

from analytics.measures.ground.footprint import SizeEvidence
from analytics.model.arrays import Floats, Ints
from analytics.model.tracks import CLASSES, MOTOR_CLASSES

UNDECIDED = -1  # in place of an index into CLASSES
RUNNING_MPS = 3.2  # few people on foot keep up more
CYCLING_MPS = 9.0  # and few cyclists more than this


class BodyType(NamedTuple):
    """The usual size and top speed of one kind of object."""

    name: str
    share: float  # of mixed traffic
    size_m: tuple[float, float, float]  # length, width, height
    sd_m: tuple[float, float, float]
    top_pace_mps: float = np.inf


BODY_TYPES = (
    BodyType("car", 0.6, (4.4, 1.8, 1.45), (0.45, 0.12, 0.17)),
    BodyType("van", 0.1, (5.5, 2.0, 2.2), (0.6, 0.12, 0.28)),
    BodyType("truck", 0.04, (8.5, 2.45, 3.4), (1.8, 0.15, 0.4)),
    BodyType("truck", 0.02, (15.5, 2.55, 3.9), (2.2, 0.12, 0.25)),
    BodyType("bus", 0.02, (11.8, 2.55, 3.1), (1.0, 0.12, 0.15)),
    BodyType("motorcycle", 0.02, (2.1, 0.75, 1.55), (0.3, 0.17, 0.2)),
    BodyType("bicycle", 0.06, (1.75, 0.6, 1.7), (0.25, 0.15, 0.2), CYCLING_MPS),
    BodyType("person", 0.1, (0.45, 0.5, 1.68), (0.17, 0.15, 0.22), RUNNING_MPS),
    BodyType("person", 0.02, (1.0, 1.1, 1.7), (0.55, 0.5, 0.2), RUNNING_MPS),  # a few together
    # Anything else. It wins under a wrong calibration, whose sizes then show as they are.
    BodyType("vehicle", 0.02, (5.0, 2.0, 1.8), (6.0, 2.0, 2.0)),
)
SURE = 0.6  # a motor vehicle whose likeliest class is less probable than this is a `vehicle`
DETECTOR_LOG_ODDS = 0.5  # for its word on which kind a cycle is
_SCALE_SD = 0.07  # an error of the calibration stretches all three sides alike
_PACE_SOFTNESS = 10
_MIN_SIDE_M = 0.1


def classify(
    evidence: SizeEvidence, pace_mps: Floats, given: Ints, height_doubt: float
) -> tuple[Ints, Floats]:
    """Each track's class and (k, 3) size. A `given` class stands, and guides the size.

    But the detector knows no van, so its car or truck is one if it has a van's size. And it
    takes one kind of cycle for the other, which their pace tells apart.
    """
    fits = [_fit_body_type(evidence, body_type, height_doubt) for body_type in BODY_TYPES]
    sizes_m = np.stack([size for size, _ in fits], axis=1)
    log_odds = np.column_stack([odds for _, odds in fits])
    top_pace_mps = np.array([body_type.top_pace_mps for body_type in BODY_TYPES])
    log_odds -= np.log1p((np.nan_to_num(pace_mps)[:, None] / top_pace_mps) ** _PACE_SOFTNESS)

    type_class = np.array([CLASSES.index(body_type.name) for body_type in BODY_TYPES])
    vehicle, van = CLASSES.index("vehicle"), CLASSES.index("van")
    open_minded = np.isin(given, (UNDECIDED, vehicle))[:, None]
    possible = open_minded | (type_class == given[:, None]) | (type_class == vehicle)
    may_be_van = np.isin(given, (CLASSES.index("car"), CLASSES.index("truck")))
    cycles = CLASSES.index("bicycle"), CLASSES.index("motorcycle")
    is_cycle = np.isin(given, cycles)
    possible |= is_cycle[:, None] & np.isin(type_class, cycles)
    log_odds += DETECTOR_LOG_ODDS * is_cycle[:, None] * (type_class == given[:, None])
    log_odds[~(possible | (may_be_van[:, None] & (type_class == van)))] = -np.inf
    chance = np.exp(log_odds - log_odds.max(axis=1, keepdims=True))
    chance /= chance.sum(axis=1, keepdims=True)

    size_m = np.maximum(np.einsum("kb,kbd->kd", chance, sizes_m), _MIN_SIDE_M)
    judged = _decide(chance @ np.eye(len(CLASSES))[type_class])
    return np.where(
        (given == UNDECIDED)
        | (may_be_van & (judged == van))
        | (is_cycle & np.isin(judged, cycles)),
        judged,
        given,
    ), size_m


def _fit_body_type(
    evidence: SizeEvidence, body_type: BodyType, height_doubt: float
) -> tuple[Floats, Floats]:
    """The likeliest size for this body type, and the type's log odds."""
    usual = np.array(body_type.size_m)
    sd_m = np.hypot(body_type.sd_m, (0, 0, height_doubt * usual[2]))
    prior = np.linalg.inv(np.diag(sd_m) ** 2 + _SCALE_SD**2 * np.outer(usual, usual))
    information, weighted_sum = evidence.information + prior, evidence.weighted_sum + prior @ usual
    size_m = np.linalg.solve(information, weighted_sum[..., None])[..., 0]
    narrowing = np.linalg.slogdet(information)[1] - np.linalg.slogdet(prior)[1]
    fit = (size_m * weighted_sum).sum(axis=1) - usual @ prior @ usual
    return size_m, np.log(body_type.share) + (fit - narrowing) / 2


def _decide(chance: Floats) -> Ints:
    motor, unpowered = np.hsplit(chance, [len(MOTOR_CLASSES)])
    motor_chance = motor.sum(axis=1)
    sure = motor.max(axis=1) >= SURE * motor_chance
    motor_class = np.where(sure, motor.argmax(axis=1), CLASSES.index("vehicle"))
    return np.where(motor_chance > 0.5, motor_class, len(MOTOR_CLASSES) + unpowered.argmax(axis=1))
