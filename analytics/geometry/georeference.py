"""Where on the Earth a scene's ground is."""

import numpy as np

from analytics.geometry.coordinates import (
    as_given,
    is_geographic,
    local_projection,
    metres_per_unit,
    to_lonlat,
)
from analytics.model.arrays import Floats
from analytics.model.errors import InputError
from analytics.model.scene import Scene

_WEB_MERCATOR = 3857


def is_web_mercator(crs: str) -> bool:
    """Raises InputError for what is no map projection."""
    from pyproj import CRS
    from pyproj.exceptions import CRSError

    try:
        system = CRS.from_authority(*crs.split(":"))
    except CRSError as error:
        raise InputError(
            f"the coordinate system {crs} is not known. Give its code, such as EPSG:32633."
        ) from error
    if not system.is_projected:
        raise InputError(
            f"{crs} is not a map projection. For degrees, leave it out and give the unit as "
            "latlon or lonlat."
        )
    return bool(system.equals(CRS.from_epsg(_WEB_MERCATOR)))


def is_georeferenced(scene: Scene) -> bool:
    if scene.plan and isinstance(scene.plan.given, float):
        return False
    return bool(scene.calibration) and bool(
        scene.crs or is_geographic(scene.calibration[0].given_unit)
    )


class ToDegrees:
    """From a georeferenced scene's ground to WGS 84."""

    def __init__(self, scene: Scene, *, north_first: bool) -> None:
        from pyproj import Transformer

        given, unit = as_given(scene.calibration)
        if scene.plan and not isinstance(scene.plan.given, float):
            given, unit = list(scene.plan.given), scene.calibration[0].given_unit
        if is_geographic(unit):
            source, self._unit_m, self._axes = local_projection(to_lonlat(given, unit)[0]), 1.0, 1
        else:
            source, self._unit_m = str(scene.crs), metres_per_unit(unit)
            self._axes = -1 if north_first else 1
        self._transformer = Transformer.from_crs(source, "EPSG:4326", always_xy=True)

    def __call__(self, points_m: Floats) -> Floats:
        """(n, 2) longitudes and latitudes."""
        east, north = (points_m / self._unit_m).T[:: self._axes].tolist()
        return np.column_stack(self._transformer.transform(east, north))
