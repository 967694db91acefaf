// Loaded only for a holdout. Until the site reports consent to analytics, it stores and sends nothing.
// Both groups run the same code, except that one gets no widget.
import { request } from "../http.js";
import { stored } from "../stored.js";

const COOKIE = "shopclerk_visitor";
const TRIGGERS = "[data-shopclerk-open], [data-shopclerk-ask], [data-shopclerk-product]";
const DAYS = 90;
const PATIENCE = 1000; // for a signal that is on its way, so that a widget doesn't appear and then vanish

// Returns what stands in for the widget. `attach` puts the real one on the page.
export async function mountUnlessHeldOut({ server }, run, attach) {
  const url = `${server}api/visitors`;
  const orders = [];
  let widget;
  let host;
  let consents; // undefined until the site says
  let hasWithdrawn = false;
  let isReady = false;

  const cookie = () => document.cookie.match(`(?:^|; )${COOKIE}=([\\w.-]+)`)?.[1] ?? "";
  const visitor = () => (cookie().startsWith(`${run}.`) ? cookie() : "");
  const isHeldOut = () => visitor().startsWith(`${run}.held.`);
  const hiding = new CSSStyleSheet();
  document.adoptedStyleSheets = [...document.adoptedStyleSheets, hiding];

  function show() {
    hiding.replaceSync(isHeldOut() ? `${TRIGGERS} { display: none !important; }` : "");
    host ??= document.querySelector("shopclerk-widget");
    if (isHeldOut()) host?.remove(); // no style of the page can hide it
    else if (isReady) widget ??= attach();
    if (host && !host.isConnected && !isHeldOut()) document.documentElement.append(host);
  }

  async function join() {
    // Nobody loses a chat that they have begun. This comes before the draw, so it favours neither group.
    const isChatting = stored("localStorage", server).get() || stored("sessionStorage", server).get();
    if (visitor() || isChatting || !navigator.cookieEnabled) return;
    const { id } = await (await request(url, { body: {} })).json();
    // Consent may have been withdrawn meanwhile, or another tab may have joined.
    if (consents && !visitor()) keep(id);
    else await request(url, { method: "DELETE", token: id });
  }

  async function follow() {
    if (consents) await join();
    const id = cookie();
    if (consents && visitor()) {
      keep(id);
      show();
      markCart(id);
      for (const order of orders.splice(0)) await request(`${url}/orders`, { token: id, body: order, keepalive: true });
    } else if (consents === false && id) {
      keep("");
      show();
      markCart("");
      // A "no" from the start of a page may only mean that consent has lapsed. To delete them for that would
      // take out the visitors who come back, who buy most.
      if (hasWithdrawn) await request(url, { method: "DELETE", token: id });
    }
  }

  let work = Promise.resolve();
  let onAnswer;
  const answered = new Promise((resolve) => (onAnswer = resolve));
  const step = () => (work = work.then(follow).catch((error) => console.warn(`shopclerk: ${error.message}`)));
  const onConsent = (allowed) => {
    if (allowed === consents) return;
    hasWithdrawn = consents === true;
    consents = allowed;
    step().then(onAnswer);
  };

  show();
  readSiteEvents(onConsent, (order) => orders.push(order) && step());
  watchWordPress(onConsent);
  const isComing = watchShopify(onConsent) || consents;
  if (isComing && !visitor()) await Promise.race([answered, new Promise((done) => setTimeout(done, PATIENCE))]);
  isReady = true;
  show();
  await widget;
  show(); // they may have been drawn while it was being attached
  const forward = (name) => async (...args) => (isHeldOut() ? undefined : (await widget)[name](...args));
  return new Proxy({}, { get: (_, name) => (name === "then" ? undefined : forward(name)) });
}

// Once the holdout has ended, nothing follows their consent, so the cookie must not stay.
export function forgetVisitor() {
  keep("");
  markCart("");
}

// A cookie, as the shop's own server reads it when the order is placed.
function keep(id) {
  const secure = location.protocol === "https:" ? "; Secure" : "";
  document.cookie = `${COOKIE}=${id}; Path=/; Max-Age=${id ? DAYS * 86400 : 0}; SameSite=Lax${secure}`;
}

// Shopify's checkout sees no cookie of ours, but copies the cart's attributes to the order. An order ends its
// cart, and a private attribute can't be read back, so every page sets it.
function markCart(id) {
  const root = window.Shopify?.routes?.root;
  if (!root) return;
  const body = JSON.stringify({ attributes: { [`__${COOKIE}`]: id } });
  const headers = { "Content-Type": "application/json" };
  fetch(`${root}cart/update.js`, { method: "POST", headers, body, keepalive: true }).catch(console.warn);
}

// `(window.shopclerkEvents ??= []).push({ consent: true })` works before this has loaded, and after.
function readSiteEvents(onConsent, onOrder) {
  const events = (window.shopclerkEvents ??= []);
  events.push = (...added) => {
    for (const { consent, order, email } of added) {
      if (typeof consent === "boolean") onConsent(consent);
      if (order) onOrder({ order: String(order), email: email ?? "" });
    }
  };
  events.push(...events.splice(0));
}

function watchShopify(onConsent) {
  const read = () => onConsent(Shopify.customerPrivacy.analyticsProcessingAllowed() === true);
  if (!window.Shopify?.loadFeatures) return false;
  Shopify.loadFeatures([{ name: "consent-tracking-api", version: "0.1" }], (error) => error || read());
  document.addEventListener("visitorConsentCollected", read);
  return true;
}

function watchWordPress(onConsent) {
  const read = () => {
    // With no banner, or before it has said whether consent is opt-in, the API answers yes to everything.
    const type = window.wp_consent_type ?? (!window.waitfor_consent_hook && window.wp_fallback_consent_type);
    if (type && window.wp_has_consent) onConsent(window.wp_has_consent("statistics"));
  };
  for (const name of ["wp_listen_for_consent_change", "wp_consent_type_defined"]) document.addEventListener(name, read);
  // Not sooner: a banner further down the page may yet replace the fallback.
  if (document.readyState === "loading") document.addEventListener("DOMContentLoaded", read);
  else read();
}
