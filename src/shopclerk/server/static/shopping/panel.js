// The launcher and the panel, in a shadow root that the host page's styles can't reach.
import { button, el, icon, iconButton } from "../dom.js";
import { t } from "../words.js";

// The same query as in panel.css.
export const fullScreen = matchMedia("(max-width: 520px), (max-height: 480px)");

export class Panel {
  #mode = el("p", { class: "quiet" });
  #cart;
  #checkout;
  #launcher;
  #dialog;
  #root;
  #opener;
  #input;
  #sheets;

  // `on` has `open`, `close`, `newChat` and `press(tool, args)`.
  constructor(config, log, composer, on) {
    this.#input = composer.input;
    this.#sheets = config.has_styles ? ["widget.css", "../extensions.css"] : ["widget.css"];
    this.#launcher = iconButton("chat", t("Chat with {name}", config), on.open, "primary launcher");
    this.#launcher.setAttribute("aria-haspopup", "dialog");
    const parts = [this.#header(config, on), log.element, this.#dock(on.press), composer.element];
    this.#dialog = el("dialog", { class: "panel", "aria-label": config.name, tabindex: -1 }, ...parts);
    this.#dialog.addEventListener("cancel", on.close);
    this.#dialog.addEventListener("keydown", (event) => event.key === "Escape" && !event.isComposing && on.close());
    // To the page's own shortcuts, typing in here would look like typing outside any field.
    for (const type of ["keydown", "keypress", "keyup"]) {
      this.#dialog.addEventListener(type, (event) => event.stopPropagation());
    }
    this.#root = el("div", { class: "shopclerk", "data-corner": config.corner, lang: config.locale }, this.#launcher, this.#dialog);
    this.#root.style.setProperty("--accent", config.accent);
    this.#root.style.setProperty("--on-accent", isLight(config.accent) ? "#000" : "#fff");
    // A phone's keyboard covers the page without resizing it.
    const fit = () => {
      const { height, offsetTop, scale } = visualViewport;
      const zoomed = scale > 1.01;
      this.#dialog.style.setProperty("--view-height", zoomed ? "" : `${height}px`);
      this.#dialog.style.setProperty("--view-top", zoomed ? "" : `${offsetTop}px`);
    };
    for (const type of ["resize", "scroll"]) visualViewport.addEventListener(type, fit);
    visualViewport.addEventListener("resize", () => log.follow());
    this.showMode(config.mode);
    this.showCart();
  }

  #header(config, on) {
    return el(
      "header",
      { role: "none" }, // the page has its own banner
      el("span", { class: "mark" }, icon("chat")),
      el("div", {}, el("h2", {}, config.name), this.#mode),
      iconButton("memory", t("Memory"), presser(on.press, "show_memory")),
      iconButton("new", t("New chat"), on.newChat),
      iconButton("close", t("Close"), on.close),
    );
  }

  #dock(press) {
    const run = (...button) => presser(press, ...button);
    this.#cart = button("small cart-total", run("show_cart"));
    this.#checkout = button("small primary", run("checkout"), t("Check out"));
    return el(
      "div",
      { class: "dock" },
      button("small plain", run("browse"), t("Browse")),
      button("small plain", run("find_orders", { show: true }), t("Orders")),
      button("small plain", run("get_help"), t("Help")),
      el("div", {}, this.#cart, this.#checkout),
    );
  }

  async attach() {
    const host = el("shopclerk-widget");
    const shadow = host.attachShadow({ mode: "open" });
    const load = (sheet) =>
      new Promise((onload, onerror) => {
        shadow.append(el("link", { rel: "stylesheet", href: new URL(sheet, import.meta.url), onload, onerror }));
      });
    const sheets = this.#sheets.map(load);
    // Beside the body, as a transform on the body would unpin the widget and some sites swap the body out.
    document.documentElement.append(host);
    await Promise.all(sheets);
    shadow.append(this.#root);
    // Bars come with the page, with a width, or after some scrolling, and may slide in.
    let timer;
    const soon = () => {
      clearTimeout(timer);
      timer = setTimeout(() => this.#clearBar(), 200);
    };
    for (const type of ["load", "resize", "scroll", "transitionend", "pointerup"]) addEventListener(type, soon, { passive: true });
    this.#clearBar();
  }

  // Shops pin their cart or buy button to the bottom of a phone's screen, just where the launcher is.
  #clearBar() {
    if (this.isOpen) return;
    const { left, width } = this.#launcher.getBoundingClientRect();
    const bars = document
      .elementsFromPoint(left + width / 2, innerHeight - 24)
      .filter((each) => ["fixed", "sticky"].includes(getComputedStyle(each).position))
      .map((each) => innerHeight - each.getBoundingClientRect().top)
      .filter((height) => height < innerHeight / 3); // anything taller is a backdrop or a drawer
    this.#launcher.style.setProperty("--bar", `${Math.max(0, ...bars)}px`);
  }

  get isOpen() {
    return this.#dialog.open;
  }

  open({ focus }) {
    if (!this.isOpen) {
      this.#opener = document.activeElement;
      this.#launcher.hidden = true;
      if (fullScreen.matches) this.#dialog.showModal();
      else this.#dialog.open = true;
    }
    // On a phone, the keyboard would cover what the customer came to read.
    if (focus) (fullScreen.matches ? this.#dialog : this.#input).focus();
  }

  close() {
    if (!this.isOpen) return;
    this.#dialog.close();
    this.#launcher.hidden = false;
    const fromPage = this.#opener?.matches(":not(body, shopclerk-widget)") && this.#opener.isConnected;
    (fromPage ? this.#opener : this.#launcher).focus();
  }

  showMode(mode) {
    this.#mode.textContent = mode === "basic" ? t("Basic mode, with no AI") : t("AI assistant. It can make mistakes.");
  }

  showNews(any) {
    this.#launcher.querySelector(".news")?.remove();
    if (any) this.#launcher.append(el("span", { class: "news" }, t("The shop has answered")));
  }

  showCart({ count = 0, label = "" } = {}) {
    this.#cart.replaceChildren(icon("bag"), count ? el("span", { "data-word": t("Cart") }, `${count} · ${label}`) : t("Cart"));
    this.#cart.setAttribute("aria-label", count ? t("Cart: {count} · {total}", { count, total: label }) : t("Cart"));
    this.#checkout.hidden = !count;
  }
}

// The second click of a double click would draw the card twice.
const presser = (press, tool, args = {}) => (event) => event.detail < 2 && press(tool, args);

// Whether black reads better than white on this colour, by WCAG's relative luminance.
function isLight(hex) {
  const [red, green, blue] = hex.match(/\w\w/g).map((pair) => ((parseInt(pair, 16) / 255 + 0.055) / 1.055) ** 2.4);
  return 0.2126 * red + 0.7152 * green + 0.0722 * blue > 0.179;
}
