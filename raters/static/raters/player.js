// Two clips on one timeline. Positions are frames from the clips' starts.
//
// Two <video> elements keep separate clocks. So every seek, change of speed and stall stops both,
// puts them on one frame and starts them together, and while they run the second is steered.

export const FPS = 20;
export const SIDES = ["left", "right"];
const HAVE_FUTURE_DATA = 3;
const STEER_FRAMES = 0.3; // a gap beyond this is closed by a small change of speed
const REALIGN_FRAMES = 1.5; // and beyond this, for longer than a hiccup, by starting again
const HICCUP_MS = 250;
const READY_EVENTS = ["loadedmetadata", "loadeddata", "canplay", "seeked", "error", "emptied"];

class Clip {
  constructor(side, { url, start, frames }) {
    Object.assign(this, { start, frames, video: document.createElement("video") });
    Object.assign(this.video, { muted: true, playsInline: true, preload: "auto", src: url });
    this.video.disablePictureInPicture = true;
    this.video.setAttribute("aria-label", `The ${side} video`);
    this.video.load(); // phones ignore `preload`
  }

  get position() {
    return this.video.currentTime * FPS - this.start;
  }

  get last() {
    return this.frames - 1;
  }

  // The middle of a frame, so that rounding cannot land on its neighbour.
  async cue(frame, current) {
    // One seek at a time: sent back to where it was in the middle of one, Chromium can hang.
    await this.#until(() => this.video.readyState > 0 && !this.video.seeking);
    if (!current()) return;
    const wanted = Math.min(frame, this.last) + 0.5;
    if (Math.abs(this.position - wanted) > 0.01) this.video.currentTime = (this.start + wanted) / FPS;
    const enough = frame >= this.last ? HAVE_FUTURE_DATA - 1 : HAVE_FUTURE_DATA;
    await this.#until(() => !this.video.seeking && this.video.readyState >= enough);
  }

  async #until(ready) {
    while (!ready() && !this.video.error && this.video.src) {
      const listening = new AbortController();
      await new Promise((resolve) => {
        for (const name of READY_EVENTS) this.video.addEventListener(name, resolve, listening);
      });
      listening.abort();
    }
  }
}

export class Player {
  frame = 0;
  playing = false; // as the rater wishes, also while it waits for data
  started = false; // both pictures have been on screen
  onchange = () => {};
  #speed = 1;
  #running = false;
  #alignment = 0;
  #apartSince = null;
  #seen;
  #seenCount = 0;

  constructor(pair) {
    this.clips = Object.fromEntries(SIDES.map((side) => [side, new Clip(side, pair[side])]));
    const [shorter, longer] = Object.values(this.clips).sort((a, b) => a.frames - b.frames);
    Object.assign(this, { shorter, longer, last: longer.last });
    this.#seen = new Uint8Array(longer.frames);
    for (const clip of [shorter, longer]) {
      clip.video.addEventListener("error", () => this.onchange());
      clip.video.addEventListener("waiting", () => {
        if (this.#running && !clip.video.paused) this.#align();
      });
    }
    this.#align();
  }

  get failed() {
    return Boolean(this.shorter.video.error || this.longer.video.error);
  }

  get buffering() {
    return this.playing && !this.#running && !this.failed;
  }

  // Seconds of different footage that have been shown. Skipping ahead adds nothing.
  get watched() {
    return this.#seenCount / FPS;
  }

  play(speed = this.#speed) {
    this.#speed = speed;
    this.playing = true;
    if (this.frame >= this.last) this.frame = 0;
    this.#align();
  }

  pause() {
    this.playing = false;
    this.#align();
  }

  seek(frame) {
    this.frame = Math.max(0, Math.min(frame, this.last));
    this.#align();
  }

  setSpeed(speed) {
    this.#speed = speed;
    this.#align();
  }

  reload() {
    for (const { video } of [this.shorter, this.longer]) if (video.error) video.load();
    this.#align();
  }

  dispose() {
    this.playing = this.#running = false;
    this.#alignment++;
    for (const { video } of [this.shorter, this.longer]) {
      video.removeAttribute("src");
      video.load(); // lets go of the decoder and the connection
    }
  }

  async #align() {
    const alignment = ++this.#alignment;
    const current = () => alignment === this.#alignment;
    const clips = [this.shorter, this.longer];
    this.#running = false;
    for (const { video } of clips) video.pause();
    this.onchange();
    await Promise.all(clips.map((clip) => clip.cue(this.frame, current)));
    if (!current() || this.failed) return;
    if (this.longer.video.isConnected) {
      this.started = true;
      this.#see(this.frame, this.frame);
    }
    if (this.frame >= this.last) this.playing = false;
    if (this.playing) this.#run(clips, current);
    this.onchange();
  }

  #run(clips, current) {
    this.#running = true;
    this.#apartSince = null;
    for (const clip of clips.filter((each) => this.frame < each.last)) {
      clip.video.playbackRate = this.#speed;
      // A browser may refuse to start by itself; then the rater presses play.
      clip.video.play().catch((error) => {
        if (current() && error.name === "NotAllowedError") this.pause();
      });
    }
    const tick = (now) => {
      if (!current()) return;
      this.#follow(now);
      this.onchange();
      requestAnimationFrame(tick);
    };
    requestAnimationFrame(tick);
  }

  #follow(now) {
    const { shorter, longer } = this;
    const position = longer.video.ended ? this.last : longer.position;
    const frame = Math.max(this.frame, Math.min(Math.floor(position), this.last));
    this.#see(this.frame, frame);
    this.frame = frame;
    if (frame >= this.last) return this.pause();
    if (shorter.video.paused) return;
    if (shorter.position >= shorter.last) {
      shorter.video.pause();
      return shorter.cue(shorter.last, () => shorter.video.paused && this.#running);
    }
    const gap = shorter.position - longer.position;
    const steering = Math.abs(gap) > STEER_FRAMES ? Math.sign(gap) * 0.1 : 0;
    const rate = this.#speed * (1 - steering);
    if (shorter.video.playbackRate !== rate) shorter.video.playbackRate = rate;
    this.#apartSince = Math.abs(gap) > REALIGN_FRAMES ? (this.#apartSince ?? now) : null;
    if (this.#apartSince !== null && now - this.#apartSince > HICCUP_MS) this.#align();
  }

  #see(from, to) {
    for (let frame = from; frame <= to; frame++) {
      this.#seenCount += 1 - this.#seen[frame];
      this.#seen[frame] = 1;
    }
  }
}
