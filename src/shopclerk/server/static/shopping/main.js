// The shopping widget: joins the session, the chat and the panel.
import { Chat, newId } from "../chat.js";
import { composer } from "../composer.js";
import { el, icon } from "../dom.js";
import { request, unreachable } from "../http.js";
import { Log } from "../log.js";
import { stored } from "../stored.js";
import { t, useWords } from "../words.js";
import { BackButton } from "./back.js";
import { IN_CART, isDisabled, outdateCards, placeCard } from "./cards.js";
import { News } from "./news.js";
import { Panel, fullScreen } from "./panel.js";
import { Session } from "./session.js";

export async function mount(options) {
  const session = new Session(options);
  // At once, so that the page after a sign-out clears the chat even if nobody opens it.
  const checked = session.check().then(() => true, () => false);
  const query = new URLSearchParams(options.locale ? { locale: options.locale } : {});
  const config = await (await request(`${options.server}api/shopping/widget?${query}`)).json();
  options.locale = config.locale;
  useWords(config.words, config.locale);
  const attach = async () => {
    const widget = new Widget(options, config, session, await checked);
    await widget.attach();
    return widget;
  };
  if (!config.holdout && document.cookie.includes("shopclerk_visitor=")) (await import("./holdout.js")).forgetVisitor();
  return config.holdout ? (await import("./holdout.js")).mountUnlessHeldOut(options, config.holdout, attach) : attach();
}

class Widget {
  #options;
  #config;
  #session;
  #checked;
  #wasOpen;
  #log;
  #chat;
  #composer;
  #panel;
  #news;
  #back;
  #cartEdits = Promise.resolve(true);
  #asked; // the product that a button on the page asked about
  #problem;
  #photos; // a promise, once they have been needed
  #caughtUp = Promise.resolve();

  constructor(options, config, session, checked) {
    this.#options = options;
    this.#config = config;
    this.#session = session;
    this.#checked = checked;
    this.#wasOpen = stored("sessionStorage", options.server);
    const onAsk = (text, photos) => this.#send(text, undefined, photos);
    const press = (...args) => this.#press(...args);
    const place = (node, card, entry) => {
      const slot = config.max_photos && node.querySelector("[data-photos]");
      if (slot) this.#usePhotos((photos) => photos.offerOn(slot, card.data));
      else node.querySelector("[data-photos]")?.remove();
      placeCard(node, card, entry);
    };
    this.#log = new Log({ onAsk, onPress: press, place });
    this.#chat = new Chat(session, this.#log, {
      page: () => ({ url: location.origin + location.pathname, product: this.#asked ?? options.product }),
      onStatus: ({ cart }) => {
        this.#panel.showCart(cart);
        session.storefront.announce(cart);
        outdateCards(this.#log.list, cart);
      },
      onDone: (done) => this.#showMode(done.mode),
      onPhotos: (entry, ids) => this.#usePhotos((photos) => photos.showSent(entry, ids)),
      onAnswer: (entry, saved) => {
        const save = (rating) => session.request("/ratings", { body: { client_id: entry.id, rating } });
        import("./rating.js").then(({ ratingButtons }) => {
          entry.reply.append(ratingButtons(saved, save));
          this.#log.follow();
        }, console.error);
      },
      onLanguage: (locale) => this.#speak(locale),
      onEnded: () => this.#clear(),
    });
    const placeholder = config.mode === "basic" ? t("Search the shop") : t("Ask about products or orders");
    const loadTray = config.max_photos && (async (onChange) => (await this.#loadPhotos()).tray(onChange));
    this.#composer = composer({ placeholder, limit: config.max_message, onSend: onAsk, loadTray });
    this.#composer.input.after(this.#chat.stopButton);
    const on = { open: () => this.open(), close: () => this.close(), newChat: () => this.#newChat(), press };
    this.#panel = new Panel(config, this.#log, this.#composer, on);
    this.#back = new BackButton(on);
    this.#news = new News(session, { isOpen: () => this.#panel.isOpen, onNews: (count) => this.#showNews(count) });
  }

  async attach() {
    this.#clear();
    this.#session.onChange = () => {
      this.#clear();
      this.#composer.clear();
      this.#catchUp();
    };
    document.addEventListener("visibilitychange", () => document.hidden || this.#catchUp());
    addEventListener("pageshow", (event) => event.persisted && this.#catchUp());
    await this.#panel.attach();
    // Not on a phone, where it would cover the page that the customer has just gone to.
    if (this.#back.isOnChat || (this.#wasOpen.get() && !fullScreen.matches)) this.open({ focus: false });
    else this.#catchUp();
  }

  open({ focus = true } = {}) {
    const wasOpen = this.#panel.isOpen;
    this.#panel.open({ focus });
    this.#wasOpen.set(true);
    if (fullScreen.matches) this.#back.enter();
    if (!wasOpen) this.#catchUp();
  }

  close() {
    this.#panel.close();
    this.#wasOpen.set(false);
    return this.#back.leave();
  }

  ask(text, product) {
    this.open();
    return text.trim() ? this.#send(text, product) : undefined;
  }

  showProduct(product) {
    this.open();
    return this.#press("view_product", { product });
  }

  async signIn(jwt) {
    await this.#session.signIn(jwt);
    await this.#catchUp();
  }

  signOut() {
    return this.#session.signOut();
  }

  cartChanged() {
    this.#session.storefront.changed();
    return this.#catchUp();
  }

  async #send(text, product, photos) {
    if (!(await this.#ready())) return this.#composer.restore(text, photos);
    this.#asked = product;
    // The chip that was pressed is about to go.
    if (this.#focused?.matches(".chip")) this.#log.list.focus();
    await this.#chat.send(text, undefined, undefined, photos);
  }

  async #press(tool, args, control) {
    if (!(await this.#ready())) return;
    if (control?.closest(".cart :is(.controls, .code)")) return this.#queueCartEdit(tool, args);
    const pressed = this.#focused;
    await this.#cartEdits;
    const card = (await this.#chat.press(tool, args)).reply.firstElementChild;
    if (card?.matches(".request:not(.draft)")) this.#news.check();
    // Keyboard and screen reader go on from the answer, unless the customer has moved on meanwhile.
    if (!card || pressed === this.#composer.input || (this.#focused && this.#focused !== pressed)) return;
    card.tabIndex = -1;
    card.focus({ preventScroll: true });
  }

  // Every tap counts, in order. Those that wait behind one which got no answer are dropped with it.
  #queueCartEdit(tool, args) {
    this.#log.clearErrors();
    const edit = this.#cartEdits.then((answered) => answered && this.#editCart(tool, args));
    edit.then(() => this.#cartEdits === edit && (this.#cartEdits = Promise.resolve(true)));
    return (this.#cartEdits = edit);
  }

  async #editCart(tool, args) {
    const cart = this.#log.list.querySelector(".cart");
    // An earlier tap may have reached the limit.
    if (!cart || isDisabled(cart, args)) return true;
    const press = async (...button) => {
      const options = { id: IN_CART + newId(), quiet: true, retry: () => this.#queueCartEdit(...button) };
      return !(await this.#chat.press(...button, options)).isUnanswered;
    };
    cart.setAttribute("aria-busy", "true");
    const showsCart = tool === "show_cart" || tool === "apply_code";
    const answered = (await press(tool, args)) && (showsCart || (await press("show_cart", {})));
    cart.removeAttribute("aria-busy");
    if (answered) this.#log.announce(this.#log.list.querySelector(".cart .total, .cart.empty h3")?.innerText ?? "");
    return answered;
  }

  #loadPhotos() {
    const send = async (...args) => ((await this.#ready()) ? this.#session.request(...args) : Promise.reject(unreachable()));
    return (this.#photos ??= import("./photos.js").then(
      ({ loadPhotos }) => loadPhotos(this.#log.list.getRootNode(), send, this.#config.max_photos),
      () => {
        this.#photos = null;
        throw unreachable();
      },
    ));
  }

  // The chat works without them, should their script fail to load.
  #usePhotos(use) {
    this.#loadPhotos().then((photos) => (use(photos), this.#log.follow()), console.error);
  }

  // If its words can't be fetched, the old ones stay until the next catching up.
  async #speak(locale) {
    if (locale === this.#config.locale) return;
    const change = ({ changeLanguage }) => changeLanguage(this.#log.list.closest("[lang]"), this.#config, this.#options.server, locale);
    await import("./language.js").then(change).catch(console.error);
  }

  #showMode(mode) {
    this.#panel.showMode(mode);
    this.#composer.offerPhotos(mode !== "basic");
  }

  get #focused() {
    return this.#log.list.getRootNode().activeElement;
  }

  async #ready() {
    await this.#caughtUp;
    if (!this.#checked) await this.#catchUp();
    return this.#checked;
  }

  async #newChat() {
    this.#panel.open({ focus: true });
    await this.#session.startAgain().catch((failure) => this.#report(failure, () => this.#newChat()));
  }

  #catchUp() {
    if (this.#panel.isOpen) this.#caughtUp = this.#caughtUp.then(() => this.#load());
    this.#caughtUp.then(() => this.#checked && this.#news.check());
    return this.#caughtUp;
  }

  async #showNews(count) {
    const open = this.#panel.isOpen;
    this.#panel.showNews(count > 0 && !open);
    if (count && open) await this.#chat.press("show_news", {}, { quiet: true });
  }

  async #load() {
    this.#problem?.remove();
    this.#log.element.classList.toggle("loading", this.#session.started);
    try {
      if (!this.#checked || this.#options.tokenUrl) await this.#session.check();
      this.#checked = true;
      await this.#session.startIfSignedIn();
      // A guest's cards are drawn again for the customer.
      if (this.#session.customer && this.#log.list.querySelector(".sign-in")) this.#clear();
      if (this.#session.started) await this.#chat.catchUp();
      else await this.#speak(this.#options.locale).then(() => this.#chat.sendUnsent());
    } catch (failure) {
      if (failure.code === "ENDED") this.#clear();
      else if (failure.name !== "AbortError") this.#report(failure, () => this.#catchUp());
    }
    this.#log.element.classList.remove("loading");
  }

  #report(failure, retry) {
    const entry = this.#log.entry(null);
    this.#problem?.remove();
    this.#problem = entry.element;
    entry.fail(failure.message, retry);
    entry.end();
    this.#log.follow(true);
  }

  #clear() {
    const { shop, greeting, suggestions } = this.#config;
    const mark = el("span", { class: "mark" }, icon("bag"));
    const welcome = el("div", { class: "welcome" }, mark, el("h3", {}, shop), el("p", {}, greeting));
    this.#chat.forget();
    this.#log.reset(welcome, this.#log.suggestions(suggestions));
    this.#panel.showCart();
    this.#panel.showNews(false);
    this.#showMode(this.#config.mode);
    if (this.#photos) this.#usePhotos((photos) => photos.forget());
  }
}
