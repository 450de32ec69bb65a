// What every component needs. Text only ever enters the page as text nodes and attribute values.

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element[name] = value;
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
  show(element, ...children);
  return element;
}

export function html(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

export function svg(tag, attributes = {}, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** Replace an element's children, leaving out those that are false or null. */
export function show(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child !== false && child != null));
}

/** Replacing a focused button would drop the focus, and with it the keys. */
export function keepingFocus(root, redraw) {
  const hadFocus = root.matches(":focus-within");
  redraw();
  if (hadFocus && !root.matches(":focus-within")) root.focus({ preventScroll: true });
}

/** Streamlit calls a component again whenever its data changes. Build it once, then update it.
 * The signal `streamlit.removed` is aborted when the page no longer has it. */
export function component(build) {
  return ({ parentElement, data, setStateValue, setTriggerValue }) => {
    const root = parentElement.querySelector(".root");
    root.life ??= new AbortController();
    root.streamlit = Object.assign(root.streamlit ?? { removed: root.life.signal }, { data, setStateValue, setTriggerValue });
    root.update ??= build(root, root.streamlit) ?? (() => {});
    root.update();
    return () => setTimeout(() => root.isConnected || root.life.abort());
  };
}

/** A drawing in the picture's own pixels, where (0, 0) is the centre of the top left one. */
export function pictureCanvas([width, height]) {
  const image = svg("image", { x: -0.5, y: -0.5, width, height, preserveAspectRatio: "none" });
  const canvas = svg("svg", { class: "picture", viewBox: `-0.5 -0.5 ${width} ${height}` }, image);
  canvas.style.setProperty("--aspect", width / height);
  const within = (value, size) => Math.round(Math.min(Math.max(value, 0), size - 1) * 100) / 100;
  const locate = (event) => {
    const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(canvas.getScreenCTM().inverse());
    return [within(x, width), within(y, height)];
  };
  return { canvas, image, locate };
}

export const UNREACHABLE = "Groundtrace is not answering. Check that it is still running, then try again.";

/** The server's own explanation of a failed request. */
export function explain(status, text) {
  if (status === 401) return "You have been signed out. Reload the page to sign in again.";
  return status === 500 ? "Something went wrong. The window in which Groundtrace was started has the details." : text;
}

/** Like fetch, but any failure is an Error whose message is for the user. */
export async function request(url, options) {
  const response = await fetch(url, options).catch(() => Promise.reject(new Error(UNREACHABLE)));
  if (response.ok) return response;
  throw Object.assign(new Error(explain(response.status, await response.text())), { status: response.status });
}
