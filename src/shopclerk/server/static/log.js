// The chat log: draws the events of messages and button presses. It knows no kind of card.
import { button, el } from "./dom.js";
import { prose } from "./prose.js";
import { t } from "./words.js";

const SLOW_MS = 4000;
const PASSING = ["tool", "progress", "preview"]; // events that leave a preview standing

export class Log {
  #top = 0;
  #following = true;
  #voice = el("div", { class: "unseen", role: "status" });
  // Read out once, when a reply is whole: a live log would stutter through every delta.
  list = el("div", { class: "log", role: "log", "aria-live": "off", "aria-label": t("Conversation"), tabindex: 0 });
  element = el("div", { class: "log-frame" }, this.list, this.#voice);

  // `place(node, card, entry)` puts a card on the page. `onPress(tool, args, control)` returns a promise.
  constructor({ onAsk, onPress, place = (node, card, entry) => entry.add(node) }) {
    Object.assign(this, { onAsk, onPress, place });
    this.list.addEventListener("click", (event) => {
      const control = event.target.closest("button");
      // A double click is one press, even if the answer has put another button under the pointer.
      if (control && event.detail > 1 && !control.closest("[data-repeats]")) event.preventDefault();
      else if (control?.dataset.tool) this.#press(control, {});
    });
    // `data-typed` marks a form that holds something which has not been sent.
    this.list.addEventListener("input", (event) => event.target.form?.toggleAttribute("data-typed", true));
    this.list.addEventListener("submit", (event) => {
      event.preventDefault();
      event.target.removeAttribute("data-typed");
      this.#press(event.target, fieldsOf(event.target, event.submitter));
    });
    this.list.addEventListener("scroll", () => {
      const { scrollTop, scrollHeight, clientHeight } = this.list;
      this.#following = scrollHeight - scrollTop - clientHeight < 8 || Math.abs(scrollTop - this.#top) < 2;
    });
  }

  async #press(control, fields) {
    if (control.closest("[aria-busy]") && !control.closest("[data-repeats]")) return;
    control.setAttribute("aria-busy", "true");
    await this.onPress(control.dataset.tool, { ...JSON.parse(control.dataset.args ?? "{}"), ...fields }, control);
    control.removeAttribute("aria-busy");
  }

  // `text` is the person's message, or null for a button.
  entry(text, id) {
    const entry = new Entry(this, text, id);
    if (text) this.list.querySelectorAll(".suggestions, .resend").forEach((old) => old.remove());
    this.list.append(entry.element);
    return entry;
  }

  // A button's error has been dealt with once the person does something else.
  clearErrors() {
    this.list.querySelectorAll(".reply:first-child > .failure").forEach((old) => old.remove());
  }

  suggestions(items) {
    const chips = items.map((item) => button("chip", () => this.onAsk(item), item));
    return el("div", { class: "suggestions chips", role: "group", "aria-label": t("Suggestions") }, ...chips);
  }

  reset(...nodes) {
    this.list.replaceChildren(...nodes);
    this.#voice.replaceChildren();
  }

  announce(text) {
    this.#voice.replaceChildren(el("p", {}, text));
  }

  // Shows the end, or the start of the last thing if that is tall. It stops short of hiding the latest
  // reply's error, the words above a menu or else its last card's title, and never leaves a field that is being typed in.
  follow(force = false) {
    this.#following ||= force;
    const typing = this.list.querySelector("[data-typed] :focus");
    if (typing) return typing.scrollIntoView({ block: "nearest" });
    if (!this.#following) return;
    const things = this.list.querySelectorAll(".reply > :not(.suggestions, .thumbs), .reply:empty + .waiting");
    const last = [...things].at(-1);
    const tall = last && (last.querySelector(".preview") || last.offsetHeight > this.list.clientHeight / 2);
    const reply = last?.closest(".reply");
    const titled = [...(reply?.children ?? [])].findLast((thing) => thing.querySelector("h3"));
    const kept = reply?.querySelector(".failure, .notice:has(+ .menu)") ?? titled?.querySelector("h3");
    const top = (node) => node.getBoundingClientRect().top - this.list.getBoundingClientRect().top + this.list.scrollTop;
    this.list.scrollTop = Math.min(tall ? top(last) - 12 : this.list.scrollHeight, kept ? top(kept) - 24 : Infinity);
    this.#top = this.list.scrollTop;
  }
}

class Entry {
  #log;
  #slow;
  #prose = null;
  #parts = []; // each delta and card since the last `round`, with its node
  #review = null; // the corrections, and the parts that have yet to be sent again
  #provisional = []; // what a `reset` takes back
  #step = el("small", { "aria-live": "polite" });
  #dots = el("div", { class: "waiting" }, el("span", { class: "unseen" }, t("Working…")), el("i"), el("i"), el("i"), this.#step);
  resend; // for a message: sends it as a new one
  isUnanswered = false;
  reply = el("div", { class: "reply" });
  element = el("div", { class: "entry" }, this.reply);

  constructor(log, text, id) {
    this.#log = log;
    this.id = id;
    if (text) this.element.prepend(el("p", { class: "said" }, el("span", { class: "unseen" }, `${t("You:")} `), text));
  }

  add(node, parent = this.reply) {
    parent.append(node);
    this.#provisional.push(node);
    this.#prose = null;
    return node;
  }

  apply(event, data) {
    if (!PASSING.includes(event)) this.#dropPreviews(event === "card" ? data.kind : "");
    if (data?.corrections) this.#review = { corrections: data.corrections, parts: [...this.#parts] };
    else if (this.#review && ["delta", "card", "suggestions"].includes(event)) this.#correct(event, data);
    else if (event === "delta") this.#write(data.text);
    else if (event === "preview") this.#preview(data);
    else if (event === "card") {
      const node = parse(data.html);
      this.#parts.push({ node, html: data.html });
      this.#log.place(node, data, this);
    } else if (event === "suggestions") this.add(this.#log.suggestions(data.items));
    else if (event === "notice") this.add(el("p", { class: "notice" }, data.text));
    else if (event === "progress") this.#step.textContent = data.text;
    else if (event === "error") this.fail(data.message, this.resend, "resend");
    else if (event === "round" || event === "reset") {
      if (event === "reset") this.#provisional.forEach((node) => node.remove());
      this.#provisional = [];
      this.#parts = [];
      this.#prose = this.#review = null;
      this.#step.textContent = "";
    }
    clearTimeout(this.#slow);
    this.#slow = setTimeout(() => (this.#step.textContent ||= t("Still working on it…")), SLOW_MS);
  }

  // The entry keeps the height that a preview gave it, so that nothing scrolls when that gives way.
  #preview(card) {
    const node = parse(card.html);
    node.inert = true;
    node.classList.add("preview");
    this.#log.place(node, card, this);
    this.element.style.setProperty("--held", `${this.element.offsetHeight}px`);
  }

  // One that is marked `data-until` a kind of card is left for `place` to replace with those cards.
  #dropPreviews(kind = "") {
    for (const node of this.reply.querySelectorAll(`.preview:not([data-until="${CSS.escape(kind)}"])`)) {
      const top = node.closest(".reply > *");
      node.remove();
      if (!top.querySelector(".card")) top.remove();
    }
  }

  #write(text) {
    this.#prose ??= this.add(el("div", { class: "prose answer" }));
    this.#parts.push({ node: this.#prose, text });
    this.#draw(this.#prose);
  }

  #draw(node) {
    node.replaceChildren(...prose(this.#parts.map((part) => (part.node === node ? part.text : "")).join("")));
  }

  // Only words change, so a card keeps its place and whatever was chosen or typed in it.
  #correct(event, { text, html }) {
    if (event === "suggestions") return;
    const part = this.#review.parts.shift();
    if (event === "delta" && text !== part.text) {
      part.text = text;
      this.#draw(part.node);
    } else if (html !== part.html) {
      for (const leaf of part.node.querySelectorAll(":not(:has(*))")) {
        const change = this.#review.corrections.find(({ was }) => was === leaf.textContent.trim());
        if (change?.now) leaf.textContent = change.now;
        else if (change) leaf.remove();
      }
    }
  }

  fail(message, retry, style = "") {
    this.#dropPreviews();
    const again = retry ? [button(`small ${style}`, retry, t("Try again"))] : [];
    this.add(el("div", { class: "failure" }, el("p", {}, message), ...again));
  }

  begin() {
    this.reply.replaceChildren();
    this.apply("reset");
    this.element.append(this.#dots);
  }

  end() {
    this.#dropPreviews();
    this.#dots.remove();
    const gist = [...this.reply.querySelectorAll(".answer, .notice, .person, .failure p, h2, h3")];
    if (gist.length) this.#log.announce(gist.map((node) => node.innerText).join("\n"));
  }
}

// Fields named like "sizes[]" make a list.
function fieldsOf(form, submitter) {
  const data = new FormData(form, submitter);
  const field = (name) => (name.endsWith("[]") ? [name.slice(0, -2), data.getAll(name)] : [name, data.get(name)]);
  return Object.fromEntries([...data.keys()].map(field));
}

// A card's HTML is the server's own, with every value escaped.
function parse(html) {
  const holder = el("template");
  holder.innerHTML = html;
  return document.adoptNode(holder.content.firstElementChild);
}
