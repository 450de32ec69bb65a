"""Paths, lines and zones on the Earth, as GeoJSON (RFC 7946). Memory holds one batch."""

import json
from collections.abc import Iterator
from itertools import pairwise
from typing import Any, BinaryIO

import numpy as np
import shapely

from analytics.export.dataset import Dataset
from analytics.geometry.georeference import ToDegrees, is_georeferenced
from analytics.geometry.plane import GroundPlane
from analytics.geometry.shapes import on_ground
from analytics.measures.ground.tracks import ground_tracks
from analytics.measures.reports import build_report
from analytics.model.errors import InputError

_TOLERANCE_M = 0.05  # to which paths are simplified
_DECIMALS = 8  # a millimetre
_OF_A_TRACK = ("track_id", "class", "status", "start_s", "end_s", "speed_kmh", "speed_sd_kmh")


def write_geojson(dataset: Dataset, stream: BinaryIO) -> None:
    scene = dataset.study.scene
    if not (is_georeferenced(scene) and (plane := GroundPlane.of_scene(scene))):
        raise InputError(
            "GeoJSON needs to know where on the Earth this is. Calibrate in degrees or Web "
            "Mercator, or give the coordinate system of your metres, such as EPSG:32633."
        )
    # A camera sees the ground from above, so axes that look mirrored are north and then east.
    to_degrees = ToDegrees(scene, north_first=plane.handedness > 0)
    stream.write(b'{"type": "FeatureCollection", "features": [')
    for index, (shape_m, properties) in enumerate(_shapes(dataset, plane)):
        shape = shapely.transform(shape_m, lambda points: to_degrees(points).round(_DECIMALS))
        if not np.isfinite(shapely.get_coordinates(shape)).all():
            raise InputError(f"The calibration's points lie outside {scene.crs}. Check that code.")
        geometry = shapely.orient_polygons(shape).__geo_interface__
        feature = {"type": "Feature", "geometry": geometry, "properties": properties}
        stream.write(f"{',' if index else ''}\n{json.dumps(feature)}".encode())
    stream.write(b"\n]}\n")


def _shapes(
    dataset: Dataset, plane: GroundPlane
) -> Iterator[tuple[shapely.Geometry, dict[str, Any]]]:
    study = dataset.study
    for line in study.scene.lines:
        if len(ends := on_ground(line.points_px, plane, closed=False)) == 2:
            yield shapely.LineString(ends), {"kind": "line", "name": line.name}
    for zone in study.scene.zones:
        if len(corners := on_ground(zone.polygon_px, plane)) >= 3:
            yield shapely.Polygon(corners), {"kind": "zone", "name": zone.name, "role": zone.role}
    tracks = {
        row["track_id"]: {
            key: round(value, 2) if isinstance(value, float) else value
            for key, value in row.items()
            if key in _OF_A_TRACK
        }
        for row in build_report("tracks", study).records()
        if row["status"] != "excluded"
    }
    for batch in dataset.read_tracks():
        ground = ground_tracks(batch, study.scene, study.size_px)
        for track_id, (first, stop) in zip(
            ground.track_id.tolist(), pairwise(ground.bounds), strict=True
        ):
            places_m = ground.centre_m[first:stop]
            if track_id in tracks and len(known := places_m[~np.isnan(places_m[:, 0])]) > 1:
                path = shapely.LineString(known).simplify(_TOLERANCE_M)
                yield path, {"kind": "path", **tracks[track_id]}
