// The review queue. The next track shows at once; answers are stored behind it, in their order.

import { Clips } from "./clips.js";
import { component, html, keepingFocus, pictureCanvas, request, show, svg } from "./dom.js";
import { keyed, listenForKeys } from "./keys.js";

const CLIPS_AHEAD = 2;
const REFILL_BELOW = 8;
const LABEL_SHARE = 1 / 45; // of the picture's width

const list = (points) => points.map((point) => point.join(",")).join(" ");
const identity = (card) => [card.kind, card.track_id];

function boxAt({ times_s, boxes_px }, time_s) {
  const after = times_s.findIndex((each) => each >= time_s);
  if (after <= 0) return null;
  const share = (time_s - times_s[after - 1]) / (times_s[after] - times_s[after - 1]);
  return boxes_px[after].map((edge, index) => share * edge + (1 - share) * boxes_px[after - 1][index]);
}

class Review {
  cards = [];
  more = 0;
  answers = []; // each with its card and, once it is stored, its correction's number
  edited = new Set(); // tracks that have changed since the cards were made
  work = Promise.resolve();
  pending = 0;
  choosingClass = false;
  error = null;
  video = Object.assign(html("video", { class: "picture", playsinline: true, loop: true, autoplay: true }), { muted: true });
  paths = svg("g");
  boxes = svg("g");
  banner = html("p", { class: "banner", role: "status" });
  side = html("div", { class: "side" });

  constructor(root, streamlit) {
    Object.assign(this, { root, streamlit, clips: new Clips(this.video, streamlit.removed) });
    const { url, size, lines, zones } = this.data;
    const { canvas } = pictureCanvas(size);
    const lineMark = ({ name, points }) => svg("g", { class: "line" }, svg("polyline", { points: list(points) }),
      svg("text", { x: (points[0][0] + points[1][0]) / 2, y: (points[0][1] + points[1][1]) / 2 }, name));
    canvas.setAttribute("font-size", LABEL_SHARE * size[0]);
    show(canvas, zones.map((zone) => svg("polygon", { class: "zone", points: list(zone) })), lines.map(lineMark), this.paths, this.boxes);
    this.video.poster = `${url}/poster`;
    const desk = html("div", { class: "desk" }, html("div", { class: "view" }, this.video, canvas, this.banner), this.side);
    desk.style.setProperty("--aspect", size[0] / size[1]);
    show(root, desk);
    listenForKeys(root);
    const follow = () => {
      this.drawBoxes();
      if (root.isConnected) this.video.requestVideoFrameCallback(follow);
    };
    this.video.requestVideoFrameCallback(follow);
    this.later(() => this.refill());
  }

  get data() { return this.streamlit.data; }
  get card() { return this.cards[0]; }

  /** Requests go one after another, so that each sees what the last one did. */
  later(action) {
    this.pending += 1;
    this.work = this.work.then(action).catch((error) => (this.error = error.message)).then(() => {
      this.pending -= 1;
      this.render();
    });
  }

  async refill() {
    const had = [...this.answers.map(({ card }) => card), ...this.cards].map(identity);
    const response = await request(`${this.data.url}/doubts?units=${this.data.units}`, { method: "POST", body: JSON.stringify(had) });
    const { cards, more } = await response.json();
    this.cards.push(...cards.filter((card) => this.isCurrent(card)));
    this.more = more;
  }

  isCurrent(card) { return !card.track_ids.some((track) => this.edited.has(track)); }

  /** With no edit, the track is only skipped. */
  answer(edit = null) {
    const answer = { card: this.cards.shift(), number: null };
    const tracks = edit && edit.kind !== "confirm" ? [edit.track_id, edit.other_id] : [];
    tracks.forEach((track) => this.edited.add(track));
    this.cards = this.cards.filter((card) => this.isCurrent(card));
    this.answers.push(answer);
    Object.assign(this, { error: null, choosingClass: false });
    this.later(async () => {
      const stored = edit && request(`${this.data.url}/edits`, { method: "POST", body: JSON.stringify(edit) });
      if (stored) answer.number = await (await stored.finally(() => tracks.forEach((track) => this.edited.delete(track)))).json();
      if (this.cards.length < REFILL_BELOW && (this.more > 0 || this.cards.length === 0)) await this.refill();
    });
    this.render();
  }

  undo() {
    const answer = this.answers.pop();
    this.cards.unshift(answer.card);
    this.later(() => answer.number && request(`${this.data.url}/edits/${answer.number}`, { method: "DELETE" }));
    this.render();
  }

  render() {
    keepingFocus(this.root, () => show(this.side,
      this.card ? this.question() : this.ending(),
      this.answers.length > 0 && keyed("U", "Undo the last answer", () => this.undo(), { class: "quiet" }),
      this.error && html("p", { class: "notice bad", role: "alert" }, this.error)));
    if (this.blur !== this.data.blur) this.root.focus({ preventScroll: true }); // back from the switch
    if (this.card !== this.shown || this.blur !== this.data.blur) this.play();
  }

  ending() {
    if (this.pending > 0) return html("p", { class: "muted" }, "Looking for doubtful tracks…");
    return !this.error && [html("h3", {}, "Nothing is left to review"),
      html("p", {}, "The queue holds only what was tracked. A spot check also finds what was missed.")];
  }

  question() {
    const { kind, track_id, reason, repairs: [likeliest, ...others], start_s } = this.card;
    const classed = (name) => ({ words: `It is a ${name}`, edit: { kind: "relabel", track_id, changes: { object_class: name } } });
    const choices = this.choosingClass ? this.data.classes.map(classed) : others.slice(0, 9);
    const toggleClasses = () => {
      this.choosingClass = !this.choosingClass;
      this.render();
    };
    return [
      html("div", { class: "row" }, html("h3", { class: "grow" }, `${kind}: track ${track_id}`),
        html("span", { class: "muted" }, `${(this.cards.length + this.more).toLocaleString("en")} to review`)),
      html("p", {}, reason),
      keyed("Enter", likeliest.words, () => this.answer(likeliest.edit), { class: "primary" }),
      html("div", { class: "keys" }, choices.map(({ words, edit }, index) => keyed(String(index + 1), words, () => this.answer(edit)))),
      html("div", { class: "keys" },
        keyed("N", "Leave it as it is", () => this.answer({ kind: "confirm", track_id, doubt: kind })),
        keyed("X", "Exclude it", () => this.answer({ kind: "relabel", track_id, changes: { excluded: true } })),
        keyed("S", "Split it at this moment", () => this.answer({ kind: "split", track_id, time_s: start_s + this.video.currentTime })),
        this.data.classes.length > 0 && keyed("C", "Change its class", toggleClasses),
        keyed(" ", "Pause or play", () => (this.video.paused ? this.video.play().catch(() => {}) : this.video.pause())),
        keyed("ArrowRight", "Skip", () => this.answer())),
    ];
  }

  play() {
    Object.assign(this, { shown: this.card, blur: this.data.blur });
    const address = ({ start_s, end_s }) => `${this.data.url}/bare-clip?${new URLSearchParams({ start_s, end_s, blur: this.blur })}`;
    const path = ({ boxes_px }, index) => svg("polyline", { class: index ? "other" : "own", points: list(boxes_px.map(([left, , right, bottom]) => [(left + right) / 2, bottom])) });
    show(this.paths, this.card?.tracks.map(path));
    show(this.boxes);
    show(this.banner);
    this.clips.load(this.cards.slice(0, 1 + CLIPS_AHEAD).map(address)).catch((error) => show(this.banner, error.message));
  }

  drawBoxes() {
    const mark = (track, index) => {
      const box = boxAt(track, this.shown.start_s + this.video.currentTime);
      return box && svg("g", { class: index ? "other" : "own" },
        svg("rect", { x: box[0], y: box[1], width: box[2] - box[0], height: box[3] - box[1] }),
        svg("text", { x: box[0], y: box[1], dy: "-0.4em" }, String(track.track_id)));
    };
    show(this.boxes, this.shown?.tracks.map(mark));
  }
}

export default component((root, streamlit) => {
  const review = new Review(root, streamlit);
  return () => review.render();
});
