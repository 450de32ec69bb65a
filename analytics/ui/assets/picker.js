// Click a point, or drag a box, on a picture.

import { component, pictureCanvas, show, svg } from "./dom.js";

const MIN_BOX_PX = 4; // a smaller drag is a slip of the hand

export default component((root, streamlit) => {
  const { canvas, image, locate } = pictureCanvas(streamlit.data.size);
  const mark = svg("g", { class: "mark" });
  canvas.append(mark);
  root.append(canvas);
  let start = null;

  const draw = (picked) => {
    if (!picked) return show(mark);
    const [x, y, right, bottom] = picked;
    show(mark, picked.length === 4
      ? svg("rect", { x, y, width: right - x, height: bottom - y })
      : svg("circle", { cx: x, cy: y, r: streamlit.data.size[0] / 80 }));
  };
  const pickedBy = (event) => {
    const [x, y] = locate(event);
    if (streamlit.data.mode === "point") return [x, y];
    return [Math.min(x, start[0]), Math.min(y, start[1]), Math.max(x, start[0]), Math.max(y, start[1])];
  };

  canvas.onpointerdown = (event) => {
    start = locate(event);
    canvas.setPointerCapture(event.pointerId);
  };
  canvas.onpointermove = (event) => start && draw(pickedBy(event));
  canvas.onpointerup = (event) => {
    if (!start) return;
    const picked = pickedBy(event);
    const slipped = picked.length === 4 && Math.min(picked[2] - picked[0], picked[3] - picked[1]) < MIN_BOX_PX;
    start = null;
    draw(slipped ? streamlit.data.picked : picked);
    if (!slipped) streamlit.setStateValue("picked", picked);
  };
  return () => {
    image.setAttribute("href", streamlit.data.picture);
    draw(streamlit.data.picked);
  };
});
