// Comforts only: every page works without this file. A page asks for them by attributes.
//
//   data-item        with an id: a row that j and k move through
//   data-key="h"     on a button, link, summary or field: that key presses or focuses it, in the current row or
//                    outside all rows. The help names it by data-key-label, else by its text
//   data-in-place    on a form: sent without leaving the page. Afterwards the current row is the one that the
//                    redirect's #anchor names, else the same, or the next if it is gone
//   data-advance     on a button of such a form: its key moves on to the next row
//   data-confirm     on a form: the question to ask first
//   data-live="1"    with an id: redrawn every so many seconds, until it comes back without the attribute. Then the
//                    whole page is, unless somebody is typing
//
// `document` gets the event "redrawn" after either kind of redrawing.

const one = (selector, root = document) => root.querySelector(selector);
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const rows = () => all("[data-item]").filter((row) => row.offsetParent);
const current = () => one("[data-item].current");
const FIELDS = "input, textarea, select, [contenteditable]";

function select(row, { focus = true } = {}) {
  if (!row) return;
  current()?.classList.remove("current");
  row.classList.add("current");
  if (!focus) return;
  row.tabIndex = -1;
  row.focus({ preventScroll: true });
  row.scrollIntoView({ block: "nearest" });
}

function move(step) {
  const found = rows();
  const at = found.indexOf(current());
  select(at < 0 ? found.find((row) => row.getBoundingClientRect().top >= 0) : found[at + step]);
}

// Redrawing

// Raised by every action, so that a poll that began before it cannot draw the older state over it.
let version = 0;
let acting = null;
// Whether a key made the click that is under way. After a mouse's click, the page must stay under the mouse.
let isPressing = false;

const parsed = async (response) => new DOMParser().parseFromString(await response.text(), "text/html");

const isChanged = (field) => !["checkbox", "radio"].includes(field.type) && field.value !== field.defaultValue;
const typedIn = (root) => all("input:not([type=hidden]), textarea", root).filter(isChanged);
const nameOf = (form) => [form.getAttribute("action"), form.elements._key?.value, form.closest("[data-item]")?.id].join();

function replace(old, fresh) {
  const [row, focused] = [current()?.id, document.activeElement];
  const folds = all("details[id]", old).map((fold) => [fold.id, fold.open]);
  old.replaceWith(fresh);
  for (const [id, open] of folds) if (open) document.getElementById(id)?.setAttribute("open", "");
  if (row) select(document.getElementById(row), { focus: false });
  if (!focused.isConnected) {
    const again = (focused.id && document.getElementById(focused.id)) || current();
    if (again?.matches("[data-item]")) again.tabIndex = -1;
    again?.focus({ preventScroll: true });
  }
  document.dispatchEvent(new Event("redrawn"));
}

function sayOffline() {
  const flash = Object.assign(document.createElement("div"), { className: "flash bad" });
  flash.textContent = document.body.dataset.offline;
  one("#flash").replaceChildren(flash);
}

async function act(form, button, advances) {
  const [before, row] = [rows().map((each) => each.id), form.closest("[data-item]")?.id ?? current()?.id];
  const body = new FormData(form, button);
  let response = await fetch(button?.getAttribute("formaction") ?? form.getAttribute("action"), {
    method: "POST",
    body: form.enctype === "multipart/form-data" ? body : new URLSearchParams(body),
    headers: { "X-In-Place": "1" },
  });
  const here = new URL(one("main").dataset.here, location);
  const there = new URL(response.headers.get("Location") ?? here, location);
  const named = decodeURIComponent(there.hash.slice(1));
  if (there.pathname !== here.pathname) return location.assign(there);
  there.hash = "";
  if (response.headers.has("Location")) response = await fetch(there);
  const page = await parsed(response);
  history.replaceState(null, "", there);
  const unsent = all("main form").filter((other) => other !== form).flatMap(typedIn);
  replace(one("main"), one("main", page));
  for (const field of unsent) {
    const again = all("main form").find((other) => nameOf(other) === nameOf(field.form))?.elements[field.name];
    if (again && again.type === field.type && field.type !== "file") again.value = field.value;
  }
  one("#flash").replaceChildren(...one("#flash", page).children);
  if (one(".refusal")) return one(".refusal").focus();
  const at = before.indexOf(row);
  const onward = at < 0 ? [] : [...before.slice(at + (advances ? 1 : 0)), ...before.slice(0, at + 1).reverse()];
  select([named, ...onward].map((id) => id && document.getElementById(id)).find(Boolean));
}

// By the second click of a double one, the next row's button may be under the mouse.
document.addEventListener("click", (event) => {
  if (event.detail > 1 && event.target.closest?.("form[data-in-place] button")) event.preventDefault();
});

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (form.dataset.confirm && !confirm(form.dataset.confirm)) return event.preventDefault();
  if (!form.hasAttribute("data-in-place")) return;
  event.preventDefault();
  if (acting) return;
  version++;
  form.ariaBusy = "true";
  acting = act(form, event.submitter, isPressing && event.submitter?.hasAttribute("data-advance"))
    .catch(sayOffline)
    .finally(() => {
      form.ariaBusy = acting = null;
      while (typedAhead.length && !acting) press(typedAhead.shift());
    });
});

async function poll() {
  const [regions, began] = [all("[data-live]"), version];
  if (regions.length && !document.hidden && !acting) {
    const page = await fetch(one("main").dataset.here, { headers: { "X-Live": "1" } }).then(parsed).catch(() => null);
    if (page && one("body.bare", page)) return location.reload();
    if (page && one("main", page) && began === version) {
      const pairs = regions.map((region) => [region, page.getElementById(region.id)]);
      const hasEnded = pairs.some(([, fresh]) => !fresh?.hasAttribute("data-live"));
      const isTyping = (root) => typedIn(root).length > 0 || one(".refusal", root);
      if (hasEnded && !isTyping(one("main"))) replace(one("main"), one("main", page));
      else for (const [region, fresh] of pairs) if (fresh && !isTyping(region)) replace(region, fresh);
    }
  }
  setTimeout(poll, 1000 * Math.min(...all("[data-live]").map((region) => Number(region.dataset.live) || 1), regions.length ? 60 : 1));
}

// Keys

// Keys that came while an action was under way. They are meant for the page as it will be.
const typedAhead = [];
let goingSince = -Infinity;

function showHelp() {
  all("#keys .own").forEach((line) => line.remove());
  const named = new Map(all("main [data-key]").map((each) => [each.dataset.key, each.dataset.keyLabel ?? each.textContent]));
  for (const [key, label] of [...named].sort()) {
    const line = one("#keys-undo").cloneNode(true);
    line.removeAttribute("id");
    line.className = "own";
    one("kbd", line).textContent = key;
    one("dd", line).textContent = label;
    one("#keys-undo").before(line);
  }
  one("#keys").showModal();
}

function press(key) {
  const isGoing = performance.now() - goingSince < 1500;
  goingSince = key === "g" && !isGoing ? performance.now() : -Infinity;
  if (isGoing) all("[data-go]").find((link) => link.dataset.go === key)?.click();
  else if (key === "?") showHelp();
  else if (key === "j" || key === "k") move(key === "j" ? 1 : -1);
  else {
    const bound = all("[data-key]").filter((each) => each.dataset.key.toLowerCase() === key);
    const within = (row) => bound.find((each) => each.closest("[data-item]") === row);
    const target = within(current()) ?? within(null);
    if (target?.matches(FIELDS)) target.focus();
    else if (target) {
      isPressing = true;
      target.click();
      isPressing = false;
    }
    // Nothing is done to a row before the user has seen which one it is.
    else if (bound.length && !current()) move(1);
    else return false;
  }
  return true;
}

document.addEventListener("keydown", (event) => {
  // Safari ends a composition before its last keydown, which only the code 229 gives away.
  if (event.isComposing || event.keyCode === 229 || event.ctrlKey || event.altKey || event.metaKey) return;
  if (document.documentElement.dataset.keys === "off" || !one("#keys") || one("dialog[open]")) return;
  if (event.target.closest(FIELDS)) return void (event.key === "Escape" && event.target.blur());
  const key = event.key.toLowerCase().replace("？", "?");
  // A key that is held down may move, but must not settle one row after another.
  if (key.length > 1 || key === " " || (event.repeat && key !== "j" && key !== "k")) return;
  if (acting) typedAhead.push(key);
  else if (press(key)) event.preventDefault();
});

for (const kind of ["focusin", "click"]) {
  document.addEventListener(kind, (event) => select(event.target.closest?.("[data-item]"), { focus: false }));
}

// Not :target, which may be set only after this has run.
select(all("[data-item]").find((row) => `#${row.id}` === location.hash));
for (const strip of all(".tabs")) {
  const here = one("[aria-current]", strip);
  if (here) strip.scrollLeft = here.offsetLeft - strip.offsetLeft - (strip.clientWidth - here.offsetWidth) / 2;
}
setTimeout(poll, 500);
