// Keeps what was typed into a form that the server didn't take, as when the sign-in had expired,
// and puts it back when that form is next shown in this tab. It never sends anything.
import { stored } from "../stored.js";

const kept = stored("sessionStorage", "unsent-form");
const isBox = (field) => field.name && !["hidden", "password", "file", "submit", "button"].includes(field.type);
const isTick = (field) => ["checkbox", "radio"].includes(field.type);
const boxes = (form) => [...form.elements].filter(isBox);
const key = (field) => (isTick(field) ? `${field.name}=${field.value}` : field.name);
const value = (field) => (isTick(field) ? field.checked : field.value);
// The page as it came may be out of date by the time it is shown again, so only what was changed is kept.
const asItCame = new Map([...document.forms].flatMap(boxes).map((field) => [field, value(field)]));

// Where several forms have one address, their hidden fields say which record each is about.
function identity(form) {
  const action = form.getAttribute("action");
  const isAlone = [...document.forms].filter((other) => other.getAttribute("action") === action).length === 1;
  const hidden = [...form.querySelectorAll('[type="hidden"]:not([name="csrf"])')];
  return JSON.stringify([action, ...(isAlone ? [] : hidden.map((field) => field.value))]);
}

function keep({ target: form }) {
  const wasRefused = form.querySelector("#problem"); // it came with what was typed before
  const typed = boxes(form).filter((field) => wasRefused || value(field) !== asItCame.get(field));
  const values = typed.map((field) => [key(field), value(field)]);
  if (form.method === "post") kept.set(values.length ? { form: identity(form), values, member } : null);
}

function restore(form, values) {
  for (const field of boxes(form).filter((field) => values.has(key(field)))) {
    field[isTick(field) ? "checked" : "value"] = values.get(key(field));
    field.closest("details")?.setAttribute("open", "");
    field.dispatchEvent(new Event("input", { bubbles: true }));
  }
  const notice = document.querySelector("#unsent").content.firstElementChild;
  form.prepend(notice);
  notice.focus();
}

const { member } = document.querySelector("#unsent").dataset;
const unsent = kept.get();
if (member) document.querySelector("main").addEventListener("submit", keep);
document.querySelector('[action$="/sign-out"]')?.addEventListener("submit", () => kept.set(null));
if (unsent && (!member || document.querySelector("#failed"))) kept.set({ ...unsent, failed: true });
else if (!unsent?.failed || unsent.member !== member) kept.set(null);
else {
  const form = [...document.forms].find((form) => identity(form) === unsent.form);
  if (form) {
    kept.set(null);
    restore(form, new Map(unsent.values));
  }
}
