// Search as you type. The server renders the results, so stored text is never made markup here.

const PAUSE_MS = 150;
const form = document.querySelector("form.search");
let timer, pending;

const filters = () => new URLSearchParams([...new FormData(form)].filter(([, value]) => value));

async function refresh() {
  pending?.abort();
  pending = new AbortController();
  const address = `/search?${filters()}`;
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

// Choosing another project keeps what has been typed.
function keepInLinks() {
  for (const link of document.querySelectorAll(".projects a")) {
    const given = filters();
    given.set("project", new URL(link.href).searchParams.get("project"));
    link.search = given;
  }
}

form.addEventListener("input", () => {
  keepInLinks();
  clearTimeout(timer);
  timer = setTimeout(refresh, PAUSE_MS);
});
