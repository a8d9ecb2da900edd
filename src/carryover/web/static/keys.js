// Keyboard use. j and k move between items, and any other key presses the control marked with it.

const items = () => [...document.querySelectorAll("[data-item]")].filter((item) => item.checkVisibility());
const current = () => document.activeElement.closest("[data-item]");

function move(step) {
  const all = items();
  all[Math.min(Math.max(all.indexOf(current()) + step, 0), all.length - 1)]?.focus();
}

function press(key) {
  const marked = [...document.querySelectorAll("[data-key]")].filter(
    (control) => control.dataset.key === key && [current(), null].includes(control.closest("[data-item]")),
  );
  marked[0]?.click();
  return marked.length > 0;
}

function whileTyping(event) {
  const box = event.target.closest(".rewrite");
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) event.target.form.requestSubmit();
  else if (event.key === "ArrowDown" && event.target.type === "search") move(1);
  else if (event.key === "Escape" && box) {
    box.open = false;
    box.querySelector("summary").focus();
  } else return;
  event.preventDefault();
}

addEventListener("keydown", (event) => {
  if (event.target.matches("input, textarea, select")) return whileTyping(event);
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const question = document.querySelector("input[type=search]");
  if (event.key === "j" || event.key === "k") move(event.key === "j" ? 1 : -1);
  else if (event.key === "/" && question) question.select();
  else if (event.key === "Enter" && event.target === current()) current().querySelector("a").click();
  // A key that is held down must not work through the whole queue.
  else if (event.repeat || !press(event.key)) return;
  event.preventDefault();
});

addEventListener(
  "toggle",
  ({ target }) => target.matches(".rewrite[open]") && target.querySelector("textarea").focus(),
  true,
);

// The second click of a double click may land on the next page, where another button has the place.
addEventListener("click", (event) => event.detail > 1 && event.target.closest("form button") && event.preventDefault());

// After a change the page loads again. The focus goes to the entry that the change was about, and
// if that has left the queue, to the one that now has its place.
addEventListener("submit", ({ target }) => {
  const item = target.closest("[data-item]");
  if (item) sessionStorage.setItem("place", items().indexOf(item));
});

const address = new URL(location);
const [about, done] = ["about", "done"].map((name) => address.searchParams.get(name));
const own = about && (document.querySelector("article") ?? items().find((item) => item.dataset.item.includes(about)));
if (document.querySelector(".queue") && !(own && [null, "undo"].includes(done))) {
  const place = done ? Number(sessionStorage.getItem("place")) : 0;
  items()[Math.min(place, items().length - 1)].focus({ preventScroll: place === 0 });
} else if (own) own.focus();

// The token must not be copied along with the address, and a notice is for one showing.
for (const name of ["token", "done", "undo", "about", "branch", "redacted", "paired"]) address.searchParams.delete(name);
history.replaceState(null, "", address);
