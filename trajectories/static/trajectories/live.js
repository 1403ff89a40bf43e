// The viewer of an episode under way. It asks again and again, so it holds no web worker.

import { element, optionColours, probabilityRows, spoken } from "./lanes.js";

const POLL_MS = 150;
const IDLE_MS = 1000;
const byId = (id) => document.getElementById(id);
const withJob = (address, job) => address.replace(/\d+\/$/, `${job}/`);
let feed = byId("viewer").dataset.feed;

function show(now) {
  byId("frame").src = now.frame;
  byId("frame").hidden = false;
  byId("blank").hidden = true;
  byId("who").textContent = `${now.policy} on ${now.task}`;
  byId("where").textContent = [`Seed ${now.seed}`, now.conditions].filter(Boolean).join(" · ");
  byId("step").textContent = `${now.step.toLocaleString("en")} of ${now.max_steps.toLocaleString("en")}`;
  byId("time").value = now.step / now.max_steps;
  byId("plan").hidden = !now.option;
  if (now.option) {
    byId("option").textContent = spoken(now.option);
    byId("probabilities").replaceChildren(...probabilityRows(now, optionColours([now])));
  }
  byId("chain").hidden = !now.milestones.length;
  const items = now.milestones.map(({ name, step }) => {
    const when = element("span", { className: "number" }, step?.toLocaleString("en") ?? "");
    return element("li", { className: step === null ? "" : "reached" }, spoken(name), when);
  });
  byId("milestones").replaceChildren(...items);
}

function showState(state, text = state) {
  byId("state").className = `badge ${state}`;
  if (byId("state").textContent !== text) byId("state").textContent = text;
}

// Gives how long to wait for the next look, or nothing when there is no more to see.
async function look() {
  if (document.hidden) return IDLE_MS;
  const response = await fetch(feed).catch(() => null);
  if (!response?.ok) {
    showState("warning", "no connection");
    return IDLE_MS;
  }
  const { state, now, url, next } = await response.json();
  showState(state, state === "running" ? "live" : state);
  if (now) show(now);
  if (url) Object.assign(byId("made"), { href: url, hidden: false });
  if (state === "running") return POLL_MS;
  if (state === "queued") return IDLE_MS / 2;
  if (!next) {
    byId("blank").textContent = "It is over.";
    return null;
  }
  if (!byId("follow").checked) return IDLE_MS;
  feed = withJob(feed, next);
  history.replaceState(null, "", withJob(location.pathname, next));
  return POLL_MS;
}

for (let pause; (pause = await look()); ) await new Promise((wake) => setTimeout(wake, pause));
