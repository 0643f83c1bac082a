// The keyboard goes on from where a key has led: into the snooze menu, or to a duplicate's likeliest original.
document.addEventListener("toggle", ({ target }) => target.matches(".menu[open]") && target.querySelector("button").focus(), true);

function closeMenus(except) {
  for (const menu of document.querySelectorAll(".menu[open]")) if (!menu.contains(except)) menu.open = false;
}
document.addEventListener("click", ({ target }) => closeMenus(target));
document.addEventListener("keydown", (event) => {
  const menu = event.target.closest(".menu[open]");
  if (!menu) return;
  if (event.key === "Escape") menu.querySelector("summary").focus(), closeMenus(null);
  const step = { ArrowDown: "nextElementSibling", ArrowUp: "previousElementSibling" }[event.key];
  if (step && event.target.name === "soon") event.target[step]?.focus(), event.preventDefault();
});
document.addEventListener("focusin", ({ target }) => closeMenus(target));

function toAnchor() {
  const part = document.querySelector(":is(#merge, #project):target");
  (part?.querySelector(".candidate button") ?? part?.querySelector("input.grow"))?.focus();
}
for (const kind of ["load", "hashchange"]) addEventListener(kind, () => setTimeout(toAnchor));
