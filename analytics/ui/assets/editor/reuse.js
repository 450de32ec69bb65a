// The panel that keeps a scene for the camera's next recording, and brings one back.

import { html } from "../dom.js";
import { fromScene } from "./draft.js";
import { button, deleteButton } from "./fields.js";

export function reusePanel(editor) {
  const { server } = editor;
  const use = (getScene) => editor.attempt(async () => {
    const loaded = fromScene(await getScene());
    editor.change((draft) => Object.assign(draft, loaded));
    return "Loaded. Check that it fits the picture, then save.";
  });
  const list = (getNames, message) => editor.attempt(async () => {
    editor.keptScenes = await getNames();
    editor.render();
    return message;
  });
  const download = () => editor.attempt(async () => {
    const href = URL.createObjectURL(await server.sceneFile(editor.completeScene()));
    html("a", { href, download: "scene.json" }).click();
  });
  const name = html("input", { class: "grow", maxlength: 200, "aria-label": "Camera’s name", placeholder: "Camera’s name" });
  const file = html("input", { type: "file", accept: ".json", hidden: true, onchange: () => use(() => server.readScene(file.files[0])) });
  const keptRow = (kept) => html("div", { class: "card row" },
    html("span", { class: "grow" }, kept),
    button("Use", () => use(() => server.keptScene(kept))),
    deleteButton(kept, () => confirm(`Forget the scene kept as “${kept}”?`) && list(() => server.forget(kept))));
  const keep = () => {
    if (editor.keptScenes.includes(name.value.trim()) && !confirm("Replace the scene kept under this name?")) return;
    list(() => server.keep(name.value, editor.completeScene()), "Kept. Choose it when you add this camera’s next recording.");
  };
  return [
    html("h4", {}, "Keep this scene"),
    html("div", { class: "row" }, name, button("Keep", keep)),
    button("Download as a file", download),
    html("h4", {}, "Use another scene"),
    editor.keptScenes.map(keptRow),
    button("Open a scene file", () => file.click()),
    file,
  ];
}
