// The episode viewer: one playhead, which the video, the slider and the timeline all move.

import {
  element,
  keyLanes,
  markedLanes,
  optionColours,
  optionLane,
  probabilityRows,
  seriesLane,
  spoken,
} from "./lanes.js";

const byId = (id) => document.getElementById(id);
// Looked up each time, since a video that is made on demand arrives later.
const video = () => document.querySelector("#monitor video");

const timeline = await (await fetch(byId("viewer").dataset.timeline)).json();
const { steps, steps_per_second: rate, key_names: keyNames, actions, options, series } = timeline;
const blocked = new Set(timeline.blocked);
const milestones = new Set(Object.values(timeline.milestones));
const scrubber = byId("position");
const colours = optionColours(options);
const readouts = series.map(() => element("b", { className: "number" }));
const caps = keyNames.map((name) => element("kbd", { title: name }, name.replace("hotbar.", "")));
let shownSpan = null;

function clock(step) {
  const seconds = step / rate;
  return `${Math.floor(seconds / 60)}:${(seconds % 60).toFixed(2).padStart(5, "0")}`;
}

function showHands(step) {
  caps.forEach((cap, bit) => {
    const held = Boolean((actions.keys[step] >> bit) & 1);
    cap.classList.toggle("held", held);
    cap.classList.toggle("blocked", keyNames[bit] === "attack" && blocked.has(step));
    cap.ariaCurrent = held;
  });
  const [yaw, pitch] = [actions.yaw[step], actions.pitch[step]];
  // Most turns are tiny, so the needle grows with the root of the angle.
  const size = Math.hypot(yaw, pitch);
  const scale = size && Math.min(3 * Math.sqrt(size), 10) / size;
  byId("turn").setAttribute("x2", yaw * scale);
  byId("turn").setAttribute("y2", pitch * scale);
  byId("degrees").textContent = `${size.toFixed(1)}°`;
}

function showPlan(step) {
  const span = options.findLast((each) => each.start <= step) ?? options[0];
  if (span === shownSpan) return;
  shownSpan = span;
  byId("option").textContent = spoken(span.option);
  byId("probabilities").replaceChildren(...probabilityRows(span, colours));
}

function show(step) {
  scrubber.value = step;
  scrubber.ariaValueText = byId("clock").textContent = `${clock(step)}, step ${step}`;
  byId("playhead").style.left = `${(100 * (step + 0.5)) / steps}%`;
  if (actions) showHands(step);
  if (options.length) showPlan(step);
  series.forEach(({ values, spread }, index) => {
    const doubt = spread ? ` ± ${spread[step].toFixed(2)}` : "";
    readouts[index].textContent = (values[step]?.toPrecision(3) ?? "n/a") + doubt;
  });
  const left = steps - 1 - step;
  byId("ending").classList.toggle("reached", left === 0);
  byId("until").textContent = left ? `in ${(left / rate).toFixed(1)} s` : "here";
}

function seek(wanted) {
  const step = Math.min(Math.max(wanted, 0), steps - 1);
  // The middle of the frame, so that rounding cannot show its neighbour.
  if (video()) video().currentTime = (step + 0.5) / rate;
  show(step);
}

function follow() {
  show(Math.min(Math.floor(video().currentTime * rate + 1e-3), steps - 1));
}

function followWhilePlaying() {
  follow();
  if (!video().paused) requestAnimationFrame(followWhilePlaying);
}

byId("hands").hidden = !actions;
byId("no-actions").hidden = Boolean(actions);
byId("plan").hidden = !options.length;
byId("keyboard").append(...caps);
byId("lanes").append(
  ...(options.length ? [optionLane(options, colours, steps)] : []),
  ...markedLanes("milestone", "reached", steps, (step) => milestones.has(step)),
  ...markedLanes("blocked attack", "blocked", steps, (step) => blocked.has(step)),
  ...series.map((each, index) => seriesLane(each, readouts[index], steps)),
  ...(actions ? keyLanes(keyNames, actions.keys) : []),
);
for (const name of new Set(options.map((span) => span.option))) {
  byId("legend").append(element("li", { className: colours.get(name) }, spoken(name)));
}

// Media events do not bubble, so they are caught on their way down.
document.addEventListener("play", followWhilePlaying, true);
document.addEventListener("timeupdate", follow, true);
scrubber.addEventListener("input", () => seek(scrubber.valueAsNumber));
for (const type of ["pointerdown", "pointermove"]) {
  byId("lanes").addEventListener(type, (event) => {
    const { left, width } = byId("playhead").parentElement.getBoundingClientRect();
    const share = (event.clientX - left) / width;
    if (event.buttons === 1 && share >= 0) seek(Math.floor(share * steps));
  });
}
byId("next-blocked")?.addEventListener("click", () => {
  const firsts = timeline.blocked.filter((step) => !blocked.has(step - 1));
  video()?.pause();
  seek(firsts.find((step) => step > scrubber.valueAsNumber) ?? firsts[0]);
});
for (const button of document.querySelectorAll("[data-step]")) {
  button.addEventListener("click", () => seek(Number(button.dataset.step)));
}
document.addEventListener("keydown", (event) => {
  const move = { ",": -1, ".": 1 }[event.key];
  if (!move || event.ctrlKey || event.metaKey) return;
  video()?.pause();
  seek(scrubber.valueAsNumber + move);
});
const linked = Number.parseInt(new URLSearchParams(location.search).get("step"));
if (linked) seek(linked);
else if (video()) followWhilePlaying();
else show(0);
