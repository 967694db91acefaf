// Where shopping cards go in the log, and when they stop being true. It all follows from the events and
// their client ids, so a reloaded log looks as it did live.
import { el, iconButton } from "../dom.js";
import { t } from "../words.js";
import { addCompareBox, clearCompareBoxes } from "./compare.js";

// Starts the client id of a press inside the cart card, which changes that card where it stands.
export const IN_CART = "cart-";

const receiptLines = new WeakMap();
const nextCards = new WeakMap(); // for a cart card: the one that waits to replace it

export function placeCard(node, { kind, data }, entry) {
  const log = entry.element.parentElement;
  const inCart = entry.id?.startsWith(IN_CART);
  node.querySelectorAll(".picture img").forEach(watchPicture);
  if (kind === "comparison") clearCompareBoxes(log);
  if (kind === "product") addCompareBox(node, data.offer, log);
  if (kind === "product") return shelve(entry, node);
  if (kind === "pictures") return [...node.children].forEach((glimpse) => shelve(entry, glimpse, true));
  if (kind === "stock_alert") log.querySelector(".stock-alert")?.remove();
  if (kind === "request" || kind === "request_form") removeForms(log, ".request-form");
  if (kind === "order") removeForms(log, ".sign-in");
  if (kind === "orders" && data.first === 1) log.querySelectorAll(".orders").forEach((old) => old.remove());
  if (kind === "order") log.querySelectorAll(`[data-order="${data.id}"]`).forEach((row) => updateListed(row, node));
  if (kind === "request" || kind === "order") {
    node.dataset.id = data.id;
    const earlier = log.querySelector(`[data-id="${data.id}"]`);
    // An order that follows a request's outcome is there only to bring its earlier card up to date.
    if (kind === "order" && !entry.element.querySelector(".said") && entry.reply.querySelector(".request")) return earlier && replace(earlier, node);
    if (earlier) return replace(earlier, node, () => entry.add(node));
  }
  if (kind === "cart" || kind === "checkout") {
    node.dataset.total = data.total;
    node.dataset.terms = JSON.stringify([data.totals?.discount, data.totals?.region]);
    outdate(log, `.checkout[data-terms]:not([data-terms="${CSS.escape(node.dataset.terms)}"])`);
  }
  if (kind === "cart" && inCart && log.querySelector(".cart")) return redraw(log.querySelector(".cart"), node);
  if (kind === "cart" || kind === "checkout") log.querySelector(`.${kind}`)?.remove();
  if (kind === "receipt") {
    const lines = data.rows.map((row) => `${row.title}\n${row.label}`);
    receiptLines.set(node, lines);
    if (!data.confirm) {
      retireButtons(log, lines);
      outdate(log, inCart ? ".checkout" : ".cart, .checkout");
      // The cart card shows a new quantity itself. A removal keeps its receipt, for the Undo.
      if (inCart && data.rows.every((row) => row.after)) return;
    }
  }
  entry.add(node);
}

function updateListed(row, order) {
  row.querySelector(".badge")?.replaceWith(order.querySelector("header .badge")?.cloneNode(true) ?? "");
  row.querySelector(".amount p").textContent = order.querySelector(".total dd").textContent;
}

// The cart also changes with no receipt: a price moves, carts merge at sign-in, or the customer pays.
export function outdateCards(log, { total, generation }) {
  outdate(log, `[data-total]:not([data-total="${total}"], [aria-busy])`);
  for (const button of log.querySelectorAll(".receipt button")) {
    if (JSON.parse(button.dataset.args).generation !== generation) retire(button.closest(".receipt"));
  }
}

const retire = (receipt) => receipt.querySelectorAll("button, .pending").forEach((spent) => spent.remove());

// The server refuses Undo and Confirm once their line has changed.
function retireButtons(log, lines) {
  for (const receipt of log.querySelectorAll(".receipt")) {
    if (receiptLines.get(receipt).some((line) => lines.includes(line))) retire(receipt);
  }
}

function outdate(log, selector) {
  for (const card of log.querySelectorAll(selector)) {
    card.className = `${card.matches(".cart") ? "cart" : "checkout"} notice`;
    card.replaceChildren(t("The cart has changed since it was shown here."));
  }
}

function removeForms(log, selector) {
  log.querySelectorAll(`${selector}:not(:has([data-typed]))`).forEach((card) => card.remove());
}

export function isDisabled(cart, args) {
  const buttons = (nextCards.get(cart) ?? cart).querySelectorAll("[data-args]:disabled");
  return [...buttons].some((one) => JSON.stringify(JSON.parse(one.dataset.args)) === JSON.stringify(args));
}

// A click is lost if its button is swapped between going down and coming up.
function redraw(old, card) {
  nextCards.set(old, card);
  if (old.querySelector("button:active")) setTimeout(() => redraw(old, nextCards.get(old)), 30);
  else if (old.isConnected) replace(old, card);
}

// What has been typed in the old card, and the focus, go to the new one.
function replace(old, card, place = () => old.after(card)) {
  const focused = old.querySelector(":focus");
  place();
  for (const form of old.querySelectorAll("[data-typed]")) {
    const blank = [...card.querySelectorAll("form")].find((one) => one.dataset.tool === form.dataset.tool);
    if (blank) {
      blank.toggleAttribute("data-typed", true);
      for (const field of form.querySelectorAll("[name]:not([type=hidden])")) {
        const next = blank.elements[field.name];
        if (next) next.value = field.value;
        if (next && field.selectionEnd) next.setSelectionRange(field.selectionStart, field.selectionEnd);
      }
    } else if (form.querySelector("textarea")) card.append(form);
  }
  old.remove();
  if (!focused) return;
  const name = (control) => control.name || control.getAttribute("aria-label") || control.textContent;
  const same = [...card.querySelectorAll(":enabled")].find((next) => name(next) === name(focused));
  card.tabIndex = -1;
  (same ?? card).focus({ preventScroll: true });
}

// A product takes the place of the row's first preview. Only another picture goes beside a picture.
function shelve(entry, node, isPicture = false) {
  const row = shelfFor(entry);
  const preview = !isPicture && row.querySelector(".preview");
  entry.add(node, row);
  if (isPicture) node.classList.add("preview");
  if (node.matches(".preview")) node.dataset.until = "product";
  if (preview) preview.replaceWith(node);
  // A row of previews has no button to focus, and a keyboard must still be able to scroll it.
  if (row.querySelector(":scope > :not(.preview)")) row.removeAttribute("tabindex");
  else row.tabIndex = 0;
}

// Products that follow each other share a row. Even the first is a tile, as more may be streaming.
function shelfFor(entry) {
  const last = entry.reply.lastElementChild;
  if (last?.matches(".shelf")) return last.firstElementChild;
  const row = el("div", { class: "sideways", role: "group", "aria-label": t("Products") });
  const slide = (way) => () => row.scrollBy({ left: way * row.firstElementChild.offsetWidth });
  const back = iconButton("left", t("Previous products"), slide(-1), "back");
  const on = iconButton("right", t("More products"), slide(1), "on");
  back.hidden = true;
  row.addEventListener("scroll", () => {
    back.hidden = row.scrollLeft < 8;
    on.hidden = row.scrollWidth - row.scrollLeft - row.clientWidth < 8;
  });
  entry.add(el("div", { class: "shelf" }, row, back, on));
  return row;
}

function watchPicture(image) {
  const frame = image.parentElement;
  image.addEventListener("error", () => image.remove());
  const show = () => {
    frame.classList.add("loaded");
    // The style sheet enlarges one corner of this, so that a picture of any shape fills its frame.
    frame.style.backgroundImage = `url("${CSS.escape(image.src)}")`;
  };
  // One that a preview has already fetched must not blink.
  if (image.naturalWidth) show();
  else image.addEventListener("load", show);
}
