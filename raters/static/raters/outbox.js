// Answers are written to this browser's storage first, and leave it only on the server's receipt.
// Sending one twice is harmless, so any doubt is settled by sending it again.

const AT_ONCE = 20;
const TIMEOUT_MS = 15000;
const RETRY_MS = [500, 1000, 2000, 5000];

export class Outbox {
  #sending = false;
  #again = false;
  #failures = 0;
  #timer;

  // `onturn` gets the server's reply; `onlink` gets "fine", "offline" or "signed-out".
  constructor({ turn, outbox, csrf }, onturn, onlink) {
    Object.assign(this, { url: turn, prefix: `answer:${outbox}:`, csrf, onturn, onlink });
    addEventListener("online", () => this.send());
  }

  // One key for each answer, so that two tabs cannot overwrite each other's.
  #key({ token, revision }) {
    return `${this.prefix}${token}:${revision}`;
  }

  get pending() {
    return Object.keys(localStorage)
      .filter((key) => key.startsWith(this.prefix))
      .map((key) => JSON.parse(localStorage.getItem(key)))
      .sort((a, b) => a.givenAt - b.givenAt);
  }

  add(answer) {
    localStorage.setItem(this.#key(answer), JSON.stringify({ ...answer, givenAt: Date.now() }));
    this.send();
  }

  sendIn(milliseconds) {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.send(), milliseconds);
  }

  async send() {
    this.#again = this.#sending;
    if (this.#sending) return;
    this.#sending = true;
    const { link, turn } = await this.#post().catch(() => ({ link: "offline" }));
    this.#sending = false;
    this.onlink(link);
    if (!turn) return this.sendIn(RETRY_MS[Math.min(this.#failures++, RETRY_MS.length - 1)]);
    this.#failures = 0;
    const wait = Math.max(0, ...turn.receipts.map((receipt) => this.#settle(receipt)));
    this.onturn(turn);
    if (this.#again || this.pending.length) this.sendIn(1000 * wait);
  }

  async #post() {
    const answers = this.pending.slice(0, AT_ONCE).map(({ givenAt, early, ...answer }) => ({
      ...answer,
      age: early ? 0 : Math.max(Date.now() - givenAt, 0) / 1000,
    }));
    // Signing in again, in any tab, replaces the token that this page was made with.
    const csrf = document.cookie.match(/\bcsrftoken=(\w+)/)?.[1] ?? this.csrf;
    const response = await fetch(this.url, {
      method: "POST",
      headers: { "Content-Type": "application/json", "X-CSRFToken": csrf },
      body: JSON.stringify({ answers }),
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    if ([401, 403].includes(response.status)) return { link: "signed-out" };
    return response.ok ? { link: "fine", turn: await response.json() } : { link: "offline" };
  }

  // Returns the seconds to wait before sending this answer again.
  #settle(receipt) {
    const key = this.#key(receipt);
    const answer = JSON.parse(localStorage.getItem(key));
    if (receipt.status !== "early") localStorage.removeItem(key);
    else if (answer) localStorage.setItem(key, JSON.stringify({ ...answer, early: true }));
    return receipt.wait;
  }
}
