// The Review page's keys. Each presses the control that names it, so the page is the same without them.
"use strict";

let isLeaving = false;
addEventListener("pageshow", () => (isLeaving = false));

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing || !/^[a-z1-9]$/i.test(key)) return;
  if (target.matches("input, textarea, select")) return;
  const control = document.querySelector(`main [aria-keyshortcuts="${key.toUpperCase()}"]`);
  // A key that is held down, or struck twice, must not judge a Decision that nobody has seen.
  if (!control || event.repeat || isLeaving) return;
  event.preventDefault();
  control.click();
  if (control.matches("summary")) return void (control.parentElement.querySelector("[open] button") ?? control).focus();
  isLeaving = true;
  setTimeout(() => (isLeaving = false), 5000);
});
