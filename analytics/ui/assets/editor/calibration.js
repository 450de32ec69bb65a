// The panel that ties the picture to the ground.

import { html } from "../dom.js";
import { remove } from "./actions.js";
import { changeWay } from "./draft.js";
import { button, choice, deleteButton, labelled, numberField, tabs, tick } from "./fields.js";

const WAYS = { rectangle: "A rectangle", points: "Known points" };
const LENGTH_UNITS = { metres: "metres", feet: "feet" };
const POINT_UNITS = { metres: "metres or UTM", feet: "feet", latlon: "latitude, longitude", lonlat: "longitude, latitude" };
const AXES = { latlon: ["latitude", "longitude"], lonlat: ["longitude", "latitude"] };

export function calibrationPanel(editor) {
  const { way, points } = editor.draft;
  const clear = () => editor.change((draft) => Object.assign(draft, { points: [], northUp: false }));
  return [
    tabs(WAYS, way, (chosen) => chosen !== way && editor.change((draft) => changeWay(draft, chosen))),
    way === "rectangle" ? rectangleFields(editor) : pointFields(editor),
    points.length > 0 && button("Clear the calibration", clear, { class: "quiet" }),
  ];
}

function unitField(editor, units) {
  return labelled("Measured in", choice("Unit", units, editor.draft.unit, (unit) => editor.change((draft) => (draft.unit = unit))));
}

function rectangleFields(editor) {
  const side = (words, key) => labelled(words, numberField(words, editor.draft[key], editor.typing((draft, value) => (draft[key] = value))));
  return html("div", { class: "stack fresh" }, side("From 1 to 2", "width"), side("From 2 to 3", "length"), unitField(editor, LENGTH_UNITS));
}

function pointFields(editor) {
  const axes = AXES[editor.draft.unit] ?? ["x", "y"];
  const row = (point, index) => html("div", { class: `row point ${index === editor.selected ? "fresh" : ""}`, onfocusin: () => editor.highlight(index) },
    html("span", { class: `number ${point.image ? "" : "waiting"}` }, index + 1),
    axes.map((axis, part) => Object.assign(
      numberField(`Point ${index + 1} ${axis}`, point.ground[part], editor.typing((draft, value) => (draft.points[index].ground[part] = value))),
      { placeholder: axis })),
    deleteButton(`point ${index + 1}`, () => remove(editor, index)));
  const setNorthUp = (on) => editor.change((draft) => (draft.northUp = on));
  const north = !editor.isShop && !AXES[editor.draft.unit] && tick("x is east and y is north, as on a map", editor.draft.northUp, setNorthUp);
  return [unitField(editor, POINT_UNITS), editor.draft.points.map(row), north, pasteBox(editor)];
}

function pasteBox(editor) {
  const text = html("textarea", { rows: 4, "aria-label": "Coordinates", placeholder: "x\ty\n0\t0\n3.5\t0" });
  const use = () => editor.attempt(async () => {
    const table = await editor.server.readCoordinates(text.value);
    editor.change((draft) => {
      const images = table.image ?? draft.points.map((point) => point.image);
      const count = Math.max(images.length, table.ground.length);
      draft.points = Array.from({ length: count }, (_, index) => ({ image: images[index] ?? null, ground: table.ground[index] ?? [null, null] }));
      draft.unit = table.unit ?? draft.unit;
      draft.northUp = false;
    });
  });
  return html("details", {}, html("summary", {}, "Paste from a spreadsheet"),
    html("div", { class: "stack" },
      html("p", { class: "muted" }, "A row for each point, in the order that you click them: its two ground coordinates, after its pixel x and y if you have those."),
      text, button("Use these coordinates", use)));
}
