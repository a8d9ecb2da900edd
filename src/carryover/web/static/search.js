// Search as you type. The server renders the results, so stored text is never made markup here.

const PAUSE_MS = 150;
const form = document.querySelector("form.search");
let timer, pending;

async function refresh() {
  pending?.abort();
  pending = new AbortController();
  const given = [...new FormData(form)].filter(([, value]) => value);
  const address = `/search?${new URLSearchParams(given)}`;
  const summary = document.getElementById("summary");
  try {
    const response = await fetch(address, { signal: pending.signal });
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    if (!response.ok) {
      summary.textContent = (page.querySelector("[role=alert]") ?? page.body).textContent;
      return;
    }
    summary.textContent = page.getElementById("summary").textContent;
    document.getElementById("results").replaceWith(page.getElementById("results"));
    history.replaceState(null, "", address);
  } catch (error) {
    if (error.name !== "AbortError") summary.textContent = "No answer. Is `carryover ui` still running?";
  }
}

form.addEventListener("input", () => {
  clearTimeout(timer);
  timer = setTimeout(refresh, PAUSE_MS);
});
