// All that the pages cannot do without a script: follow work that is going on, and print.

/** @typedef {{working: boolean, step: string, done: number, total: number}} Progress */

const RETRY_MILLISECONDS = 3000;

/**
 * Keeps the panel current, and reloads the page once the work is over.
 * @param {HTMLElement} panel
 * @returns {Promise<void>}
 */
async function follow(panel) {
  const [status, bar] = [panel.querySelector("[role=status]"), panel.querySelector("progress")];
  if (!status || !bar) return;
  for (;;) {
    try {
      // The service holds the answer for a second, so this does not spin.
      const response = await fetch(panel.dataset.progress ?? "");
      if (response.status >= 500) throw new Error(response.statusText);
      /** @type {Progress | null} */
      const progress = response.ok ? await response.json() : null;
      if (!progress?.working) break;
      if (status.textContent !== progress.step) status.textContent = progress.step;
      if (progress.total > 0) Object.assign(bar, { max: progress.total, value: progress.done });
      else bar.removeAttribute("value");
    } catch {
      status.textContent = "The service is not answering. Trying again…";
      await new Promise((resolve) => setTimeout(resolve, RETRY_MILLISECONDS));
    }
  }
  const then = document.querySelector("form#then");
  if (then instanceof HTMLFormElement) return then.submit();
  // Not a reload, which would send again the form that this page may be the answer to.
  location.replace(panel.dataset.progress?.replace(/\/progress$/, "") ?? "/ui");
}

for (const panel of document.querySelectorAll("[data-progress]")) {
  if (panel instanceof HTMLElement) follow(panel);
}

for (const button of document.querySelectorAll("[data-print]")) {
  button.removeAttribute("hidden");
  button.addEventListener("click", () => print());
}

// A second press would be refused as a repeat, in place of showing what the first one did.
let isSending = false;
addEventListener("pageshow", () => {
  isSending = false;
});
addEventListener("submit", (event) => {
  if (!(event.target instanceof HTMLFormElement) || event.target.method !== "post") return;
  if (isSending) event.preventDefault();
  isSending = true;
});
