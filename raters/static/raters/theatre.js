// The screens, the timeline and the buttons under them, for whichever player is on show.

import { FPS, SIDES } from "./player.js";
import { preferences } from "./preferences.js";

const SPEEDS = [0.5, 1, 2, 4, 8];
const ENDING_FRAMES = 3 * FPS;
const element = (id) => document.getElementById(id);
const screen = (side) => document.querySelector(`.screen[data-side=${side}]`);

export function clock(frames) {
  const seconds = Math.floor(frames / FPS);
  return `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
}

export class Theatre {
  player = null;
  #speed = SPEEDS.includes(preferences.speed) ? preferences.speed : 1;
  #onchange;

  actions = {
    toggle: () => (this.player.playing ? this.player.pause() : this.player.play()),
    skip: ({ dataset }) => this.player.seek(this.player.frame + Number(dataset.by)),
    step: (button) => {
      this.player.pause();
      this.actions.skip(button);
    },
    restart: () => this.#playFrom(0),
    ending: () => {
      const { frame, shorter, longer, playing } = this.player;
      const inEnding = playing && frame >= longer.frames - ENDING_FRAMES;
      this.#playFrom((inEnding ? shorter : longer).frames - ENDING_FRAMES);
    },
    speed: ({ dataset }) => {
      this.#speed = SPEEDS[SPEEDS.indexOf(this.#speed) + Number(dataset.by)] ?? this.#speed;
      preferences.speed = this.#speed;
      this.player.setSpeed(this.#speed);
    },
    enlarge: (button) => {
      const { side } = button.closest(".screen").dataset;
      this.#enlarge(element("screens").dataset.enlarged === side ? "" : side);
    },
  };

  constructor(onchange) {
    this.#onchange = onchange;
    const scrubber = element("scrubber");
    scrubber.addEventListener("input", () => this.player.seek(scrubber.valueAsNumber));
    // Left focused, it would take the arrow keys that answer.
    scrubber.addEventListener("pointerup", () => setTimeout(() => scrubber.blur()));
    document.addEventListener("visibilitychange", () => document.hidden && this.player?.pause());
    addEventListener("online", () => this.player?.failed && this.player.reload());
  }

  show(player) {
    this.clear();
    this.player = player;
    for (const side of SIDES) {
      screen(side).querySelector(".picture").replaceChildren(player.clips[side].video);
    }
    element("scrubber").max = player.last;
    this.#enlarge("");
    player.onchange = () => this.#draw();
    if (player.failed) player.reload();
    player.frame = 0;
    player.play(this.#speed);
  }

  clear() {
    if (!this.player) return;
    this.player.onchange = () => {};
    this.player.pause();
    this.player = null;
  }

  // Ticks on the timeline: where the shorter clip ends, and the rater's moments.
  drawMarks(moments) {
    const { shorter, last } = this.player;
    const marks = moments.map(({ seconds, good }) => [seconds * FPS, good ? "good" : "bad"]);
    if (shorter.last < last) marks.push([shorter.last, "end"]);
    const ticks = marks.map(([frame, className]) => {
      const tick = Object.assign(document.createElement("i"), { className });
      tick.style.left = `${(100 * frame) / Math.max(last, 1)}%`;
      return tick;
    });
    element("marks").replaceChildren(...ticks);
  }

  #playFrom(frame) {
    this.player.seek(frame);
    this.player.play();
  }

  #enlarge(enlarged) {
    element("screens").dataset.enlarged = enlarged;
    for (const side of SIDES) screen(side).querySelector(".enlarge").ariaPressed = side === enlarged;
  }

  #draw() {
    const { frame, last, clips, playing, buffering } = this.player;
    const time = `${clock(frame === last ? last + 1 : frame)} / ${clock(last + 1)}`;
    Object.assign(element("scrubber"), { value: frame, ariaValueText: time });
    element("scrubber").style.setProperty("--played", `${(100 * frame) / Math.max(last, 1)}%`);
    setText(element("clock"), time);
    setText(element("speed"), `${this.#speed}×`);
    element("toggle").classList.toggle("playing", playing);
    element("screens").classList.toggle("buffering", buffering);
    for (const side of SIDES) {
      const ended = screen(side).querySelector(".screen-ended");
      ended.hidden = frame < clips[side].last;
      setText(ended, `Ended at ${clock(clips[side].frames)}`);
    }
    this.#onchange();
  }
}

// Writing the same text again would make a screen reader repeat it, sixty times a second.
export function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}
