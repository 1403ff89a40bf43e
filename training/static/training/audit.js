// Asks for an audit of the decision at the playhead, and shows it under the viewer when it is made.

const POLL_MS = 700;
const form = document.getElementById("ask-audit");
const place = document.createElement("div");
document.getElementById("viewer").after(place);
let latest = 0;

async function show(request, turn) {
  const response = await request.catch(() => null);
  const page = new DOMParser().parseFromString((await response?.text()) ?? "", "text/html");
  if (turn !== latest) return;
  const audit = page.querySelector("#audit, .notice.error") ?? failure();
  // The console's own refresh would look for it in this page.
  const pending = "live" in audit.dataset;
  delete audit.dataset.live;
  place.replaceChildren(audit);
  if (pending) setTimeout(() => show(fetch(response.url), turn), POLL_MS);
  return audit;
}

function failure() {
  const textContent = "The server did not answer. Try again.";
  return Object.assign(document.createElement("p"), { className: "notice error", textContent });
}

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  document.querySelector("#monitor video")?.pause();
  form.step.value = document.getElementById("position").value;
  const asked = fetch(form.action, { method: "POST", body: new FormData(form) });
  (await show(asked, ++latest))?.scrollIntoView({ behavior: "smooth", block: "center" });
});
