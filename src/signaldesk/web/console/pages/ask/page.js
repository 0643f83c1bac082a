// Enter sends, except while an input method is composing, and on a touch screen, where it is the only line break.
document.addEventListener("keydown", (event) => {
  if (event.target.id !== "text" || event.key !== "Enter" || event.shiftKey) return;
  if (event.isComposing || event.keyCode === 229 || matchMedia("(pointer: coarse)").matches) return;
  event.preventDefault();
  event.target.form.requestSubmit();
});

const showLatest = () => document.getElementById("latest")?.scrollIntoView();
document.addEventListener("redrawn", showLatest);
addEventListener("load", () => {
  if (!location.search) showLatest();
  if (location.hash === "#latest") document.getElementById("text").focus({ preventScroll: true });
});
