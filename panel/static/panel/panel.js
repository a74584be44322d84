// What the pages need beyond htmx. Every page works without it, but for refreshing itself.
"use strict";

const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const byId = (id) => document.getElementById(id);
const on = (name, listener) => document.addEventListener(name, listener);

on("submit", (event) => {
  const form = event.target;
  if (form.method !== "post") return;
  // A second click would hide the answer to the first, such as a new token. The mark goes in case the page is never left.
  if (form.ariaBusy) return event.preventDefault();
  form.ariaBusy = "true";
  setTimeout(() => (form.ariaBusy = null), 5000);
  if (form.matches("[data-signs-out]")) return;
  const box = form.querySelector("[data-draft]");
  const left = { url: location.pathname + location.search, scroll: scrollY };
  if (form.closest("#live, .rows, #drafts") || box) sessionStorage.setItem("left", JSON.stringify(left));
});

on("DOMContentLoaded", () => {
  const left = JSON.parse(sessionStorage.getItem("left"));
  sessionStorage.removeItem("left");
  if (left?.url === location.pathname + location.search) scrollTo(0, left.scroll);
});

// A refresh waits while it would disturb, is skipped if it brings nothing new, and keeps what is open, typed and focused.
let isComposing = false, isPressing = false, shown = "", before = null;
on("compositionstart", () => (isComposing = true));
on("compositionend", () => (isComposing = false));
on("pointerdown", ({ button }) => (isPressing = button === 0));
for (const name of ["pointerup", "pointercancel"]) on(name, () => (isPressing = false));

const FOCUSABLE = "a, button, summary";
const signature = (element) => `${element.closest("[id]")?.id} ${element.tagName} ${element.textContent}`;

on("htmx:beforeSwap", ({ detail }) => {
  const live = detail.target;
  if (live.id !== "live" || !detail.shouldSwap) return;
  const news = detail.serverResponse.replace(/name="(csrfmiddlewaretoken|form_key)" value="[\w-]+"/g, "");
  const isSelecting = !getSelection().isCollapsed && live.contains(getSelection().anchorNode);
  if (news === shown || isComposing || isPressing || isSelecting) return void (detail.shouldSwap = false);
  shown = news;
  before = {
    open: all("details[id][open]", live).map((each) => each.id),
    drafts: all("[data-draft]", live).filter((box) => box.value.trim()),
    focused: document.activeElement,
    signature: signature(document.activeElement),
  };
});

on("htmx:afterSwap", ({ target }) => {
  if (target.id !== "live" || !before) return;
  for (const id of before.open) byId(id)?.setAttribute("open", "");
  byId("drafts").append(...before.drafts.filter((box) => !box.isConnected).map((box) => box.form));
  byId("drafts").hidden = !byId("drafts").querySelector("form");
  const same = (each) => signature(each) === before.signature;
  const focused = before.focused.isConnected ? before.focused : all(FOCUSABLE, target).find(same);
  if (document.activeElement !== focused) focused?.focus({ preventScroll: true });
  before = null;
});

on("htmx:afterRequest", ({ detail }) => {
  if (detail.elt.id === "live") byId("offline").hidden = Boolean(detail.successful);
});

// A reader at the end of a transcript stays at its end.
on("htmx:beforeSwap", ({ detail }) => {
  const list = detail.target.closest(".transcript");
  if (!list || !detail.shouldSwap || !scrollY || list.getBoundingClientRect().bottom > innerHeight) return;
  requestAnimationFrame(() => scrollBy(0, Math.max(0, list.getBoundingClientRect().bottom - innerHeight + 32)));
});

on("keydown", (event) => {
  const { key, target } = event, hasModifier = event.ctrlKey || event.metaKey;
  if (event.isComposing) return;
  if (key === "Enter" && hasModifier && target.matches("[data-draft]")) target.form.requestSubmit();
  if (key === "Escape") {
    for (const each of all("details.menu[open], details.confirm[open]")) {
      if (each.contains(target)) each.querySelector("summary").focus();
      each.open = false;
    }
  }
  if (key === "/" && !hasModifier && !target.matches("input, textarea, select") && byId("search")) {
    event.preventDefault();
    byId("search").focus();
  }
});

on("click", ({ target }) => {
  for (const menu of all("details.menu[open]")) menu.open = menu.contains(target);
});
