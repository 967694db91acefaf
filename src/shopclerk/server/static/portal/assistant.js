// The chat with the merchant agent: the widget's log and message box, on the merchant API.
import { Chat } from "../chat.js";
import { composer } from "../composer.js";
import { el } from "../dom.js";
import { request } from "../http.js";
import { Log } from "../log.js";
import { stored } from "../stored.js";
import { useWords } from "../words.js";
import { offerEditing } from "./editing.js";
import { offerFiles } from "./files.js";
import { placeCard, renewProposal } from "./cards.js";
import { formatAnswers } from "./markdown.js";
import { own } from "./prefix.js";

const REFRESH_MS = 30000;
const frame = document.querySelector("#chat");
const { csrf, limit, placeholder, words } = frame.dataset;
useWords(JSON.parse(words));

// One at a time: two at once, with no conversation yet, would start two.
let renewal = null;
function credentials() {
  renewal ??= request(own("/portal/chat/session"), { method: "POST", headers: { "X-CSRF-Token": csrf } })
    .then((response) => response.json())
    .finally(() => (renewal = null));
  return renewal;
}

const conversation = {
  async request(path, options) {
    const { id, token } = await credentials();
    this.id = id;
    this.unsent = stored("sessionStorage", id);
    return request(own(`/api/merchant/conversations/${id}${path}`), { ...options, token });
  },
};

function showPending({ pending }) {
  const link = document.querySelector('.side a[href$="/portal/proposals"]');
  link.querySelector(".count")?.remove();
  if (pending) link.append(el("span", { class: "count" }, pending));
}

// What is said before the history has been drawn waits for it, to keep the log in order.
const ask = async (text) => (await ready, await attached(), chat.send(text));
const press = async (tool, args) => (await ready, chat.press(tool, args));

class StaffLog extends Log {
  entry(...given) {
    const entry = super.entry(...given);
    const apply = entry.apply.bind(entry);
    entry.apply = (event, data) => (apply(event, data), event === "delta" && formatAnswers(entry.reply));
    return entry;
  }
}

const log = new StaffLog({ onAsk: ask, onPress: press, place: placeCard });
const chat = new Chat(conversation, log, { page() {}, onStatus: showPending, onAnswer, onDone() {}, onEnded() {} });
const box = composer({ placeholder, limit: Number(limit), onSend: ask });
box.input.after(chat.stopButton);
const attached = offerFiles({ conversation, log, box, drawNew: async () => (await ready, catchUp()) });

function onAnswer(entry) {
  offerEditing(entry, { limit: Number(limit), words: frame.dataset, resend });
}

async function resend(clientId, text) {
  const query = new URLSearchParams({ client_id: clientId });
  await request(own(`/portal/chat/fork?${query}`), { method: "POST", headers: { "X-CSRF-Token": csrf } });
  await redraw();
  box.input.focus();
  chat.send(text);
}

async function redraw() {
  chat.forget();
  log.reset(welcome);
  await catchUp();
}

// Another tab, or a colleague, may have decided on a proposal. Another tab may also have opened another chat.
async function refresh() {
  await ready;
  if (document.hidden) return;
  const drawn = conversation.id;
  const history = await conversation.request("").then((response) => response.json(), () => null);
  if (!history) return; // the next message will say what is wrong
  if (conversation.id !== drawn) return redraw();
  showPending(history.status);
  for (const { event, data } of history.entries.flatMap((entry) => entry.events)) {
    if (event === "card") renewProposal(log.list, data);
  }
}

async function catchUp() {
  log.element.classList.add("loading");
  try {
    await chat.catchUp();
  } catch (failure) {
    const entry = log.entry(null);
    entry.fail(failure.message, () => (entry.element.remove(), catchUp()));
  }
  log.element.classList.remove("loading");
}

const welcome = frame.querySelector(".welcome");
welcome.querySelectorAll(".chip").forEach((chip) => chip.addEventListener("click", () => ask(chip.textContent)));
document.querySelector("#memory").addEventListener("click", () => press("show_memory", {}));
log.reset(welcome);
frame.append(log.element, box.element);
if (matchMedia("(hover: hover)").matches) box.input.focus();
const ready = catchUp();
addEventListener("focus", refresh);
document.addEventListener("visibilitychange", () => document.hasFocus() || refresh());
setInterval(() => log.list.querySelector(".proposal .badge.pending") && refresh(), REFRESH_MS);
