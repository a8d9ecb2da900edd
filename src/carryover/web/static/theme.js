// Runs before the first paint, so that a chosen theme doesn't flash.
{
  const root = document.documentElement;
  root.style.colorScheme = localStorage.getItem("theme") ?? "";

  addEventListener("DOMContentLoaded", () => {
    const button = document.querySelector(".theme");
    button.hidden = false;
    button.addEventListener("click", () => {
      const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
      const next = (root.style.colorScheme || system) === "dark" ? "light" : "dark";
      root.style.colorScheme = next;
      if (next === system) localStorage.removeItem("theme");
      else localStorage.setItem("theme", next);
    });
  });
}
