// Points are [x, y] in the picture's pixels, with y pointing down.

export const add = ([x, y], [dx, dy], times = 1) => [x + dx * times, y + dy * times];
export const subtract = (a, b) => add(a, b, -1);
export const distance = (a, b) => Math.hypot(...subtract(a, b));
export const centre = (points) => points.reduce((sum, point) => add(sum, point, 1 / points.length), [0, 0]);
export const unit = (vector) => add([0, 0], vector, 1 / (Math.hypot(...vector) || 1));
export const edges = (polygon) => polygon.map((corner, index) => [corner, polygon[(index + 1) % polygon.length]]);

/** To the right of someone who faces along `vector`, which is a line's forward direction. */
export const rightOf = ([x, y]) => [-y, x];

function contains(polygon, [x, y]) {
  const crossed = ([[ax, ay], [bx, by]]) => ay > y !== by > y && x < ax + ((y - ay) * (bx - ax)) / (by - ay);
  return edges(polygon).filter(crossed).length % 2 === 1;
}

/** A first arrow for a lane: the way that most paths move inside it, or else up the picture. */
export function usualHeading(polygon, paths) {
  const steps = paths.flatMap((path) => edges(path).slice(0, -1)).filter(([from]) => contains(polygon, from));
  const way = unit(steps.reduce((sum, [from, to]) => add(sum, subtract(to, from)), [0, -1]));
  const middle = centre(polygon);
  const reach = Math.min(...polygon.map((corner) => distance(corner, middle))) / 2;
  return [add(middle, way, -reach), add(middle, way, reach)];
}
