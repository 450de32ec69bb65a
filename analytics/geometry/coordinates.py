"""Ground coordinates in the units that people have, turned into planar metres."""

from collections.abc import Sequence

from analytics.model.box import Point
from analytics.model.errors import InputError
from analytics.model.scene import ControlPoint, GroundUnit

METRES_PER_FOOT = 0.3048


def is_geographic(unit: GroundUnit) -> bool:
    return unit in ("latlon", "lonlat", "webmercator")


def metres_per_unit(unit: GroundUnit) -> float:
    if is_geographic(unit):
        raise InputError(f"a length cannot be in the unit {unit}. Give it in metres or feet.")
    return METRES_PER_FOOT if unit == "feet" else 1.0


def to_metres(ground: Sequence[Point], unit: GroundUnit) -> list[Point]:
    """Degrees and Web Mercator become true metres east and north of the first point."""
    if is_geographic(unit):
        return _project(to_lonlat(ground, unit))
    scale = metres_per_unit(unit)
    return [(x * scale, y * scale) for x, y in ground]


def to_lonlat(ground: Sequence[Point], unit: GroundUnit) -> list[Point]:
    """For a unit that is geographic."""
    if unit == "webmercator":
        from pyproj import Proj

        mercator = Proj("EPSG:3857")
        return [mercator(x, y, inverse=True) for x, y in ground]
    return [(second, first) for first, second in ground] if unit == "latlon" else list(ground)


def local_projection(origin: Point) -> str:
    """True to scale around a longitude and latitude, in PROJ's words."""
    return f"+proj=aeqd +lon_0={float(origin[0])} +lat_0={float(origin[1])} +datum=WGS84"


def control_points(
    image_px: Sequence[Point], ground: Sequence[Point], unit: GroundUnit = "metres"
) -> tuple[ControlPoint, ...]:
    if len(image_px) != len(ground):
        raise InputError(
            f"There are {len(image_px)} points in the picture but {len(ground)} on the ground. "
            "Give one pair of ground coordinates for each point, in the same order."
        )
    places = zip(image_px, to_metres(ground, unit), ground, strict=True)
    return tuple(ControlPoint(*place, unit) for place in places)


def as_given(points: Sequence[ControlPoint]) -> tuple[list[Point], GroundUnit]:
    """The ground coordinates in the user's own unit; in metres if a program has changed them."""
    ground_m, unit = [p.ground_m for p in points], points[0].given_unit
    given = [p.given for p in points if p.given and p.given_unit == unit]
    return (given, unit) if to_metres(given, unit) == ground_m else (ground_m, "metres")


def rectangle_points(
    corners_px: Sequence[Point], width: float, length: float, unit: GroundUnit = "metres"
) -> tuple[ControlPoint, ...]:
    """The corners go round the rectangle; `width` is the side from the first to the second."""
    if is_geographic(unit):
        raise InputError("A rectangle's sides are lengths. Give them in metres or feet.")
    if not (width > 0 and length > 0):
        raise InputError("A rectangle needs a width and a length above zero. Measure both sides.")
    if len(corners_px) != 4:
        raise InputError(f"A rectangle has 4 corners, not {len(corners_px)}. Mark all four.")
    return control_points(corners_px, [(0, 0), (width, 0), (width, length), (0, length)], unit)


def _project(degrees: Sequence[Point]) -> list[Point]:
    from pyproj import Proj  # slow to load, and few scenes need it

    for number, (longitude, latitude) in enumerate(degrees, 1):
        if not (abs(latitude) <= 90 and abs(longitude) <= 180):
            raise InputError(
                f"Calibration point {number} has latitude {latitude:g} and longitude "
                f"{longitude:g}, which is no place on Earth. Check the unit and the order."
            )
    if not degrees:
        return []
    local = Proj(local_projection(degrees[0]))
    return [local(longitude, latitude) for longitude, latitude in degrees]
