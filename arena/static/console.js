// Small behaviours that any page gets from an attribute.

const REFRESH_MS = 1500;

// An element with an id and data-live is replaced by its fresh self until that drops the attribute.
async function refresh() {
  const live = document.querySelectorAll("[id][data-live]");
  if (!live.length) return;
  const response = document.hidden ? null : await fetch(location.href).catch(() => null);
  if (response?.ok) {
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    for (const old of live) {
      const fresh = page.getElementById(old.id);
      if (!fresh) continue;
      const focused = old.contains(document.activeElement) && document.activeElement;
      old.replaceWith(fresh);
      if (focused) {
        const controls = [...fresh.querySelectorAll("a, button")];
        controls.find((each) => each.isEqualNode(focused))?.focus({ preventScroll: true });
      }
    }
  }
  setTimeout(refresh, REFRESH_MS);
}
setTimeout(refresh, REFRESH_MS);

// A form with data-confirm asks first.
document.addEventListener("submit", (event) => {
  const question = event.target.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});

// A button with data-copy puts that text on the clipboard.
document.addEventListener("click", async (event) => {
  const button = event.target.closest("[data-copy]");
  if (!button) return;
  await navigator.clipboard.writeText(button.dataset.copy);
  button.textContent = "Copied";
});
