// Plays a stretch of footage of any length, as short clips that the server makes when asked.
// It plays `spans_s`, and so jumps over the time between them, which has no footage.

import { ClipCache } from "./clips.js";
import { component, html, show } from "./dom.js";

function clock(seconds) {
  const text = new Date(seconds * 1000).toISOString().slice(14, 19);
  return seconds >= 3600 ? `${Math.floor(seconds / 3600)}:${text}` : text.replace(/^0/, "");
}

/** A last piece shorter than a second joins the one before, so that no clip is without a frame. */
function cut([start_s, end_s], piece_s) {
  const length = Math.max(1, Math.ceil((end_s - start_s - 1) / piece_s));
  const edge = (index) => (index === length ? end_s : start_s + index * piece_s);
  return Array.from({ length }, (_, index) => ({ start_s: edge(index), end_s: edge(index + 1) }));
}

export default component((root, streamlit) => {
  const { url, poster, spans_s, piece_s, size, saves_all } = streamlit.data;
  const [start_s, end_s] = [spans_s[0][0], spans_s.at(-1)[1]];
  const video = Object.assign(html("video", { class: "picture", playsinline: true, poster }), { muted: true });
  const cover = html("p", { class: "cover", role: "status" });
  const play = html("button", { type: "button", class: "play" }, "Pause");
  const bar = html("input", { type: "range", class: "grow", "aria-label": "Time", min: start_s, max: end_s, step: "any", value: start_s });
  const time = html("span", { class: "muted time" });
  const rate = html("select", { "aria-label": "Playing speed" }, [0.25, 0.5, 1, 2, 4].map((value) => html("option", { value, selected: value === 1 }, `${value}×`)));
  const save = html("button", { type: "button", title: saves_all ? "Download all of this clip" : "Download the seconds that are playing", onclick: () => download() }, "Save");
  const player = html("div", { class: "player" }, html("div", { class: "screen" }, video, cover), html("div", { class: "row" }, play, bar, time, rate, save));
  player.style.setProperty("--aspect", size[0] / size[1]);
  show(root, player);

  const pieces = spans_s.flatMap((span) => cut(span, piece_s));
  const lastPiece = pieces.length - 1;
  const startOf = (piece) => pieces[piece].start_s;
  const address = (period) => `${url}&${new URLSearchParams(period)}`;
  const clips = new ClipCache(streamlit.removed);
  const clip = (piece) => clips.fetch(address(pieces[piece]));
  let current = null;
  let playing = true;
  let scrubbing = false;

  function download() {
    html("a", { href: address(saves_all ? { start_s, end_s } : pieces[current]), download: "" }).click();
  }

  function showTime(seconds) {
    bar.value = seconds;
    time.textContent = `${clock(seconds)} / ${clock(end_s)}`;
  }

  function setPlaying(on) {
    playing = on;
    play.textContent = on ? "Pause" : "Play";
    if (on) video.play().catch(() => {}); // refused only when another clip has taken over
    else video.pause();
  }

  async function seek(piece, offset_s = 0) {
    current = piece;
    video.pause();
    showTime(startOf(piece) + offset_s);
    clips.keepOnly([address(pieces[piece])]);
    cover.textContent = "Preparing the clip…";
    try {
      const blob = await clip(piece);
      if (current !== piece) return;
      cover.textContent = "";
      video.removeAttribute("poster"); // or it would flash between clips
      URL.revokeObjectURL(video.src);
      video.src = URL.createObjectURL(blob);
      video.currentTime = offset_s;
      setPlaying(playing);
      if (piece < lastPiece) clip(piece + 1).catch(() => {});
    } catch (error) {
      if (current === piece) cover.textContent = error.message;
    }
  }

  video.ontimeupdate = () => scrubbing || cover.textContent || showTime(startOf(current) + video.currentTime);
  video.onended = () => (current < lastPiece ? seek(current + 1) : setPlaying(false));
  video.onclick = play.onclick = () => {
    const again = video.ended && current === lastPiece;
    setPlaying(!playing);
    if (again) seek(0);
  };
  rate.onchange = () => (video.defaultPlaybackRate = video.playbackRate = Number(rate.value));
  bar.oninput = () => {
    scrubbing = true;
    showTime(bar.valueAsNumber);
  };
  bar.onchange = () => {
    scrubbing = false;
    const piece = pieces.findIndex((each, index) => bar.valueAsNumber < each.end_s || index === lastPiece);
    seek(piece, Math.max(0, bar.valueAsNumber - startOf(piece)));
  };
  seek(0);
});
