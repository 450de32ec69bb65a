// Clips that the server makes when they are asked for.

import { request } from "./dom.js";

export class ClipCache {
  #requests = new Map();

  /** Once the signal `removed` is aborted, so is every request. */
  constructor(removed) { this.removed = removed; }

  /** Resolves to the clip's blob. One that failed is asked for again the next time. */
  fetch(address) {
    if (!this.#requests.has(address)) {
      const controller = new AbortController();
      const forget = (error) => {
        if (!controller.signal.aborted) this.#requests.delete(address);
        throw error;
      };
      const signal = AbortSignal.any([controller.signal, this.removed]);
      const blob = request(address, { signal }).then((response) => response.blob()).catch(forget);
      this.#requests.set(address, { controller, blob });
    }
    return this.#requests.get(address).blob;
  }

  /** The server stops making the others, which would delay these. */
  keepOnly(addresses) {
    for (const [address, { controller }] of this.#requests) {
      if (addresses.includes(address)) continue;
      controller.abort();
      this.#requests.delete(address);
    }
  }
}

/** Plays one clip after another, and fetches them ahead. */
export class Clips {
  #cache;

  constructor(video, removed) {
    this.video = video;
    this.#cache = new ClipCache(removed);
  }

  /** Load the first address, then fetch the others. Resolves to false if a later call took over. */
  async load([address, ...ahead]) {
    const turn = (this.turn = {});
    this.#cache.keepOnly([address, ...ahead]);
    URL.revokeObjectURL(this.video.src);
    this.video.removeAttribute("src");
    this.video.load();
    if (!address) return false;
    const blob = await this.#cache.fetch(address).catch((error) => (turn === this.turn ? Promise.reject(error) : null));
    if (turn !== this.turn) return false;
    this.video.src = URL.createObjectURL(blob);
    ahead.reduce((before, next) => before.then(() => turn === this.turn && this.#cache.fetch(next)), Promise.resolve()).catch(() => {});
    return true;
  }
}
