// The spot check: plays a stretch without any boxes, while the user counts by key.

import { Clips } from "./clips.js";
import { component, html, keepingFocus, request, show } from "./dom.js";
import { keyed, listenForKeys } from "./keys.js";

const SPEEDS = [0.25, 0.5, 1, 1.5, 2, 3, 4, 6, 8, 16];
const REACTION_S = 0.2; // by the clock, from a crossing to its key
const MOST_PEOPLE = 500;

class Tally {
  stage = "loading"; // then counting, ended and saving; or done, when no footage is left
  upcoming = [];
  marks = [];
  people = null;
  error = null;
  video = Object.assign(html("video", { class: "picture", playsinline: true }), { muted: true });
  banner = html("p", { class: "banner", role: "status" });
  bar = html("progress", { "aria-label": "Played", value: 0 });
  side = html("div", { class: "side" });

  constructor(root, streamlit) {
    Object.assign(this, { root, streamlit, atLine: streamlit.data.ways.length > 0 });
    this.clips = new Clips(this.video, streamlit.removed);
    const desk = html("div", { class: "desk" }, html("div", { class: "view" }, this.video, this.banner, this.bar), this.side);
    desk.style.setProperty("--aspect", this.data.size[0] / this.data.size[1]);
    show(root, desk);
    listenForKeys(root, (key) => !this.atLine && /^\d$/.test(key) && this.setPeople(10 * (this.people ?? 0) + Number(key)));
    this.video.onplay = this.video.onpause = this.video.onratechange = () => this.render();
    this.video.ontimeupdate = () => (this.bar.value = this.video.currentTime / this.video.duration || 0);
    this.video.onended = () => this.stage === "counting" && this.enter("ended");
  }

  get data() { return this.streamlit.data; }
  get canCount() { return ["counting", "ended"].includes(this.stage); }

  address(path, query = {}) { return `${this.data.url}/${path}?${new URLSearchParams({ place: this.data.place, ...query })}`; }

  /** The page has changed: the blur, or the checks that are stored. */
  update() {
    const { blur, checked } = this.data;
    if (blur !== this.blur) this.root.focus({ preventScroll: true }); // back from the switch
    if (blur !== this.blur || (checked !== this.checked && this.stage !== "saving")) this.next();
    this.render();
  }

  enter(stage) {
    this.stage = stage;
    this.render();
  }

  async attempt(action) {
    this.error = null;
    await action().catch((error) => (this.error = error.message));
    this.render();
  }

  next(checked = this.data.checked) {
    Object.assign(this, { blur: this.data.blur, checked });
    this.enter("loading");
    return this.attempt(async () => {
      this.upcoming = await (await request(this.address("checks/next"))).json();
      const clips = this.upcoming.map(({ shown_s: [start_s, end_s] }) => this.address("bare-clip", { start_s, end_s, blur: this.blur }));
      if (await this.clips.load(clips)) this.restart();
      else if (clips.length === 0) this.enter("done");
    });
  }

  restart() {
    Object.assign(this, { marks: [], people: null, fastest: 1 });
    this.video.currentTime = 0;
    if (this.atLine) this.video.pause();
    else this.play();
    this.enter("counting");
  }

  play() { this.video.play().catch(() => {}); } // refused only when another clip has taken over

  changeSpeed(step) {
    const { video } = this;
    video.defaultPlaybackRate = video.playbackRate = SPEEDS[SPEEDS.indexOf(video.playbackRate) + step] ?? video.playbackRate;
  }

  mark(direction) {
    const { currentTime, paused, playbackRate } = this.video;
    const [first_s, last_s] = this.upcoming[0].shown_s;
    const time_s = first_s + currentTime - (paused ? 0 : REACTION_S * playbackRate);
    this.marks.push([Math.min(Math.max(time_s, first_s), last_s), direction]);
    this.fastest = Math.max(this.fastest, playbackRate);
    this.render();
  }

  setPeople(count) {
    if (this.canCount && count <= MOST_PEOPLE) this.people = count;
    this.render();
    return true;
  }

  save() {
    const count = this.atLine ? { seen: this.marks, speed: this.fastest } : { people: this.people };
    const body = JSON.stringify({ stretch_s: this.upcoming[0].stretch_s, ...count });
    this.enter("saving");
    this.attempt(async () => {
      await request(this.address("checks"), { method: "POST", body }).finally(() => (this.stage = "ended"));
      this.streamlit.setTriggerValue("saved", true);
      await this.next(this.checked + 1);
    });
  }

  render() {
    const { outcome } = this.data;
    const isReady = this.stage === "ended" && (this.atLine || this.people !== null);
    const controls = () => [
      this.atLine ? this.lineControls() : this.areaControls(),
      keyed("Enter", "Save, and go on", () => this.save(), { class: "primary", disabled: !isReady }),
    ];
    show(this.banner, this.bannerText());
    keepingFocus(this.root, () => show(this.side,
      html("h3", {}, "Spot check"),
      this.stage !== "done" && controls(),
      this.error && html("p", { class: "notice bad", role: "alert" }, this.error),
      outcome && html("p", { class: "notice outcome", role: "status" }, outcome),
      this.blur && this.stage !== "done" && html("p", { class: "muted" }, "If the blur makes objects hard to tell apart, switch it off.")));
  }

  bannerText() {
    if (this.error) return null;
    if (this.stage === "done") return "All of the footage is checked.";
    if (!this.canCount) return "Preparing the clip…";
    if (this.stage === "ended") return this.atLine ? "Press Enter to save" : null;
    return this.atLine && this.video.paused ? "Press Space to play" : null;
  }

  lineControls() {
    const { video, marks } = this;
    const disabled = !this.canCount;
    const counter = ({ key, words, direction }) => keyed(key, [words, html("b", {}, String(marks.filter(([, way]) => way === direction).length))],
      () => this.mark(direction), { class: "count", disabled });
    const takeBack = () => {
      marks.pop();
      this.render();
    };
    return [
      html("p", {}, `Press its arrow as the middle of each ${this.data.subject} crosses the line.`),
      html("div", { class: "keys" },
        this.data.ways.map(counter),
        keyed(" ", video.paused ? "Play" : "Pause", () => (video.paused ? this.play() : video.pause()), { disabled: this.stage !== "counting" }),
        keyed("Backspace", "Take one back", takeBack, { disabled }),
        keyed("-", "Slower", () => this.changeSpeed(-1)),
        keyed("+", `Faster (${video.playbackRate}× now)`, () => this.changeSpeed(1)),
        keyed("R", "Count it again", () => this.restart(), { disabled })),
    ];
  }

  areaControls() {
    const disabled = !this.canCount;
    return [
      html("p", {}, "How many people stand there when the clip stops, staff included? Type the number."),
      html("p", { class: "people", role: "status" }, String(this.people ?? "–")),
      html("div", { class: "keys" },
        keyed("ArrowUp", "One more", () => this.setPeople((this.people ?? 0) + 1), { disabled }),
        keyed("ArrowDown", "One fewer", () => this.setPeople(Math.max((this.people ?? 0) - 1, 0)), { disabled }),
        keyed("Backspace", "Clear", () => this.setPeople(null), { disabled }),
        keyed("R", "Play it again", () => this.restart(), { disabled })),
    ];
  }
}

export default component((root, streamlit) => {
  const tally = new Tally(root, streamlit);
  return () => tally.update();
});
