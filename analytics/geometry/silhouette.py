"""The meaning of a lower outline's three points, shared by stage one and stage two.

Each is where a straight edge, pushed against the silhouette from outside, first touches it:

        ___________
       |           |
     \\ |___________| /
      \0     1     2/
         ---------
"""

import numpy as np

# Steep enough to miss a roof that leans outwards in a wide view, and shallow enough to find the
# far corner of a vehicle's side.
_END_ANGLE = np.radians(35)

# (3, 2) outward directions in the picture: the left end, the lowest corner, the right end.
OUTLINE_NORMALS = np.array(
    [
        (-np.cos(_END_ANGLE), np.sin(_END_ANGLE)),
        (0.0, 1.0),
        (np.cos(_END_ANGLE), np.sin(_END_ANGLE)),
    ]
)
# (4, 2) the same for a box's left, top, right and bottom.
BOX_NORMALS = np.array([(-1.0, 0.0), (0.0, -1.0), (1.0, 0.0), (0.0, 1.0)])
