// What the rater has said about the pair on screen: the choice, the rubric, a reason and moments.

import { FPS, SIDES } from "./player.js";
import { clock } from "./theatre.js";

const VALUES = { true: true, false: false };

export class AnswerForm {
  choice = null;
  moments = [];
  #form = document.getElementById("answer");
  #onmoments;

  constructor({ reasonLength, maxMoments }, onmoments) {
    this.reasonLength = Number(reasonLength);
    this.maxMoments = Number(maxMoments);
    this.#onmoments = onmoments;
    // With more to fill in, a choice only selects, and saving is a step of its own.
    this.detailed = Boolean(document.getElementById("details"));
    this.#form.addEventListener("submit", (event) => event.preventDefault());
  }

  // Empty for a new pair, or as it was for an answer that is being changed.
  fill(answer) {
    this.#form.reset();
    this.select(answer?.choice ?? null);
    for (const [part, questions] of Object.entries(answer?.rubric ?? {})) {
      for (const [key, value] of Object.entries(questions)) {
        this.#form.elements[`${part}.${key}`].value = String(value);
      }
    }
    if (answer?.reason) this.#form.elements.reason.value = answer.reason;
    this.#setMoments(answer?.moments ?? []);
  }

  select(choice) {
    this.choice = choice;
    for (const button of this.#form.querySelectorAll("[data-choice]")) {
      button.ariaPressed = button.dataset.choice === choice;
    }
    this.#complain("");
  }

  label(choice) {
    return this.#form.querySelector(`[data-choice=${choice}] span`)?.textContent ?? "Broken video";
  }

  mark(side, frame, good) {
    const seconds = frame / FPS;
    const others = this.moments.filter((old) => old.side !== side || old.seconds !== seconds);
    if (others.length < this.maxMoments) this.#setMoments([...others, { side, seconds, good }]);
  }

  // Says what is missing, if anything is.
  check() {
    const missing = this.reasonLength - [...this.read().reason].length;
    if (!this.choice) return this.#complain("Choose an answer first.");
    if (missing <= 0) return true;
    this.#form.elements.reason.focus();
    return this.#complain(`Your reason needs ${missing} more character${missing > 1 ? "s" : ""}.`);
  }

  read() {
    const rubric = { left: {}, right: {}, better: {} };
    for (const { name, value } of this.#form.querySelectorAll("[type=radio]:checked")) {
      const [part, key] = name.split(".");
      if (value) rubric[part][key] = VALUES[value] ?? value;
    }
    const reason = this.#form.elements.reason?.value.trim().toWellFormed() ?? "";
    return { choice: this.choice, rubric, reason, moments: this.moments };
  }

  #complain(text) {
    if (this.detailed) document.getElementById("lack").textContent = text;
    return false;
  }

  #setMoments(moments) {
    this.moments = moments.toSorted((a, b) => a.seconds - b.seconds);
    for (const side of SIDES) {
      const chips = this.moments.filter((moment) => moment.side === side).map((m) => this.#chip(m));
      document.querySelector(`.moments [data-side=${side}] ul`)?.replaceChildren(...chips);
    }
    this.#onmoments(this.moments);
  }

  #chip(moment) {
    const name = `${moment.good ? "Good" : "Bad"} at ${clock(moment.seconds * FPS)}`;
    const button = Object.assign(document.createElement("button"), {
      type: "button",
      className: `badge ${moment.good ? "success" : "error"}`,
      textContent: `${name} ×`,
      ariaLabel: `Remove: ${name}`,
      onclick: () => this.#setMoments(this.moments.filter((other) => other !== moment)),
    });
    const item = document.createElement("li");
    item.append(button);
    return item;
  }
}
