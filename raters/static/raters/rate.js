// The rating page. It never waits for the server: the next pair is loaded while this one plays.

import { AnswerForm } from "./answer-form.js";
import { bindControls } from "./controls.js";
import { Outbox } from "./outbox.js";
import { Player } from "./player.js";
import { Theatre, setText } from "./theatre.js";

const SETTLE_MS = 300; // so that a double click does not answer the next pair too
const WAITING_MS = 2000;
const IDLE_MS = 120000; // a page that nobody touches stops counting as work
const PANELS = ["work", "loading", "waiting", "ended"];

const element = (id) => document.getElementById(id);
const settings = element("desk").dataset;
const theatre = new Theatre(drawReadiness);
const form = new AnswerForm(settings, (moments) => theatre.drawMarks(moments));
const outbox = new Outbox(settings, receive, showLink);

// An item is a pair with its player, its latest answer and the time spent on it.
let current = null;
let upcoming = [];
let previous = null;
let awaitingFeedback = false;
let shownAt = 0;
let activeAt = 0;
let server = { outcome: "working", answered: 0 };
const answeredHere = new Set();

function receive(turn) {
  server = turn;
  for (const receipt of turn.receipts) heed(receipt);
  const done = new Set([...answeredHere, ...outbox.pending.map(({ token }) => token)]);
  const fresh = turn.pairs.filter(({ token }) => !done.has(token) && token !== current?.token);
  const kept = fresh.map(
    (pair) =>
      upcoming.find(({ token }) => token === pair.token) ?? {
        ...pair,
        player: new Player(pair),
        seconds: 0,
      },
  );
  for (const item of upcoming) if (!kept.includes(item)) item.player.dispose();
  upcoming = kept;
  if (!current) advance();
  drawProgress();
}

function heed({ token, status, message, expected }) {
  if (status === "refused") {
    answeredHere.delete(token);
    showProblem(`An answer was not saved. ${message} Reload the page to try again.`);
  }
  if (!awaitingFeedback || token !== current.token || status === "early") return;
  if (!expected) return proceed();
  const { choice } = current.answer;
  const right = choice === expected || [choice, expected].every((one) => /tie|both_bad/.test(one));
  const verdict = right ? "That's it." : `Not quite: we would answer “${form.label(expected)}”.`;
  element("feedback").className = `notice feedback ${right ? "success" : "warning"}`;
  element("feedback").hidden = false;
  element("feedback").querySelector("p").textContent = `${verdict} ${message}`;
  element("feedback").querySelector("button").focus();
}

function advance() {
  current = upcoming.shift() ?? null;
  if (current) return show();
  theatre.clear();
  if (outbox.pending.length || server.outcome === "working") return showPanel("loading");
  if (server.outcome === "waiting") {
    outbox.sendIn(WAITING_MS);
    return showPanel("waiting");
  }
  // Stay if there is an answer that might yet be undone.
  if (!previous && element("stop")) return location.replace(settings.end);
  showPanel("ended");
  element("ended").querySelector("a").focus();
}

function show() {
  showPanel("work");
  element("practice").hidden = !current.practice;
  shownAt = activeAt = performance.now();
  theatre.show(current.player);
  form.fill(current.answer);
  setTimeout(drawReadiness, SETTLE_MS + 1);
  if (form.detailed) scrollTo(0, 0);
}

function submit(choice) {
  countActivity();
  current.answer = {
    ...form.read(),
    choice,
    token: current.token,
    revision: (current.answer?.revision ?? 0) + 1,
    watched: current.player.watched,
    seconds: current.seconds,
  };
  answeredHere.add(current.token);
  outbox.add(current.answer);
  showProblem("");
  element("announcer").textContent = `Answered: ${form.label(choice)}.`;
  if (document.activeElement.matches("input, textarea")) document.activeElement.blur();
  awaitingFeedback = current.practice;
  if (awaitingFeedback) drawReadiness();
  else proceed();
}

function proceed() {
  awaitingFeedback = false;
  element("feedback").hidden = true;
  previous?.player.dispose();
  previous = current.practice ? null : current;
  const finished = current;
  advance();
  if (finished.practice) finished.player.dispose();
  drawProgress();
}

function undo() {
  if (current) upcoming.unshift(current);
  [current, previous] = [previous, null];
  show();
  element("announcer").textContent = "The last pair is back. Your new answer replaces the old one.";
}

function countActivity() {
  const now = performance.now();
  if (current && !document.hidden) current.seconds += Math.min(now - activeAt, IDLE_MS) / 1000;
  activeAt = now;
}

function showPanel(name) {
  for (const panel of PANELS) element(panel).hidden = panel !== name;
  drawReadiness();
}

function showLink(link) {
  for (const name of ["offline", "signed-out"]) element(name).hidden = link !== name;
}

function showProblem(text) {
  element("problem").hidden = !text;
  setText(element("problem"), text);
}

function drawReadiness() {
  const disable = (selector, off) => {
    for (const button of document.querySelectorAll(selector)) button.ariaDisabled = off;
  };
  disable("[data-do=undo]", !previous || awaitingFeedback);
  if (!current) return;
  const { player, watch, answer } = current;
  if (player.playing) countActivity();
  const unwatched = watch - player.watched;
  const busy = awaitingFeedback || performance.now() - shownAt < SETTLE_MS;
  const early = busy || player.failed || !player.started || unwatched > 0.001;
  disable("[data-do=choose], [data-do=save]", early);
  disable("[data-do=report]", busy);
  let hint = "";
  if (player.failed) hint = "A video did not load. If your connection is fine, report it as broken.";
  else if (unwatched > 0.001) hint = `Watch ${Math.ceil(unwatched)} s more, at any speed, to answer.`;
  else if (answer && !awaitingFeedback) hint = `You answered “${form.label(answer.choice)}”. A new answer replaces that.`;
  setText(element("hint"), hint);
}

function drawProgress() {
  const unsent = outbox.pending.filter(({ revision, choice }) => revision === 1 && choice !== "broken");
  const done = server.answered + (current?.practice ? 0 : unsent.length);
  const inHand = [current, ...upcoming].filter((item) => item && !item.practice && !item.answer);
  const total = settings.total && Math.max(Number(settings.total), done + inHand.length);
  Object.assign(element("progress"), { max: total || 1, value: done });
  const of = settings.quota ? ` of ${settings.quota}` : total ? ` of about ${total}` : "";
  setText(element("count"), `${done}${of} rated`);
}

bindControls({
  ...theatre.actions,
  choose: ({ dataset }) => {
    form.select(dataset.choice);
    if (!form.detailed) submit(dataset.choice);
  },
  save: () => form.check() && submit(form.choice),
  report: () => submit("broken"),
  mark: (button) => {
    const { side } = button.closest("[data-side]").dataset;
    const { frame, clips } = current.player;
    form.mark(side, Math.min(frame, clips[side].last), "good" in button.dataset);
  },
  proceed,
  undo,
});

for (const name of ["keydown", "pointerdown"]) document.addEventListener(name, countActivity);
document.addEventListener("visibilitychange", () => (activeAt = performance.now()));
element("stop")?.addEventListener("submit", (event) => {
  if (!outbox.pending.length) return;
  event.preventDefault();
  showProblem("Some answers are still on their way. Try again in a moment.");
});
outbox.send();
