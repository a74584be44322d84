// What is typed or chosen in a form stays in the tab until the server has carried the form out. Secrets never do.
const CONTROLS = "textarea, select, input:not([type=hidden], [type=password], [type=file], [type=submit])";
const ADDRESS_WITH_PASSWORD = /:\/\/[^\s/@]+:[^\s/@]+@/;

const controlsOf = (form) => [...form.querySelectorAll(CONTROLS)].filter((each) => each.name && !each.matches("[data-secret]"));
const hidden = (form, name) => form.querySelector(`input[type=hidden][name=${name}]`);
const isTicked = (control) => control.matches("[type=checkbox], [type=radio]");
const nameOf = (control) => (isTicked(control) ? `${control.name}=${control.value}` : control.name);
const valueOf = (control) => (isTicked(control) ? control.checked : control.value);

function loadedValueOf(control) {
  if (!control.options) return isTicked(control) ? control.defaultChecked : control.defaultValue;
  return ([...control.options].find((each) => each.defaultSelected) ?? control.options[0])?.value ?? "";
}

// A form's key starts with the person's id, so whoever signs in next in this tab gets no draft of another.
function placeOf(form) {
  const key = form && hidden(form, "form_key"), [first] = key ? controlsOf(form) : [];
  const path = first && new URL(form.getAttribute("action") ?? "", location).pathname;
  return first && `draft:${key.value.split("-")[0]}:${path}:${first.name}`;
}

function save(form) {
  const place = placeOf(form);
  if (!place) return;
  // A page that shows a refused form differs from what is stored even where nothing is changed on it.
  const changed = controlsOf(form).filter((each) => form.matches("[data-unsaved]") || valueOf(each) !== loadedValueOf(each));
  // A message goes with all that was chosen for it, as the first choice may be another by the time it is sent.
  const wanted = changed.length && form.querySelector("[data-draft]") ? controlsOf(form) : changed;
  const kept = wanted.filter((each) => each.matches("[data-draft]") || !ADDRESS_WITH_PASSWORD.test(each.value));
  const values = Object.fromEntries(kept.map((each) => [nameOf(each), valueOf(each)]));
  const draft = { values, key: hidden(form, "form_key").value, basis: hidden(form, "basis")?.value };
  if (kept.length) sessionStorage.setItem(place, JSON.stringify(draft));
  else sessionStorage.removeItem(place);
}

function restore(form) {
  const draft = JSON.parse(sessionStorage.getItem(placeOf(form)));
  let isChanged = false;
  for (const control of draft ? controlsOf(form) : []) {
    const value = Object.hasOwn(draft.values, nameOf(control)) ? draft.values[nameOf(control)] : valueOf(control);
    if (value === valueOf(control)) continue;
    // A choice that is gone leaves the list empty, so that no other is taken for it unseen.
    control[isTicked(control) ? "checked" : "value"] = value;
    for (let fold = control; (fold = fold.parentElement.closest("details.fold")); ) fold.open = true;
    isChanged = true;
  }
  if (isChanged && !form.matches("[data-unsaved]")) {
    // With the basis on which it was begun, a draft overwrites no later change unasked.
    if (draft.basis && hidden(form, "basis")) hidden(form, "basis").value = draft.basis;
    form.querySelector("[data-restored]")?.removeAttribute("hidden");
  }
  save(form);
}

const restored = new WeakSet();

function restoreAll() {
  for (const form of [...document.forms].filter((each) => !restored.has(each) && placeOf(each))) {
    restored.add(form);
    // After Back, the browser itself would fill in what has been sent already.
    for (const control of controlsOf(form)) control.autocomplete ||= "off";
    restore(form);
  }
}

function dropWhatWasSent() {
  const sent = document.cookie.match(/(?:^|; )sent_form=([\w-]+)/)?.[1];
  for (const place of Object.keys(sessionStorage).filter((each) => /^draft:\d+:/.test(each))) {
    if (JSON.parse(sessionStorage.getItem(place)).key === sent) sessionStorage.removeItem(place);
  }
}

for (const name of ["input", "change"]) document.addEventListener(name, ({ target }) => save(target.form));
document.addEventListener("submit", ({ target }) => (target.matches("[data-signs-out]") ? sessionStorage.clear() : save(target)));
document.addEventListener("click", ({ target }) => {
  if (target.matches("[data-discards]")) sessionStorage.removeItem(placeOf(target.closest("form")));
});
document.addEventListener("htmx:afterSwap", restoreAll);
dropWhatWasSent();
restoreAll();
// Back cannot return to the answer to a POST, such as a preview. This makes it the form's own page, with its draft.
if (document.querySelector("form.editor[data-unsaved]")) history.replaceState(null, "");
