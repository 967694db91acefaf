// Cards in the staff chat.
import { el } from "../dom.js";
import { own } from "./prefix.js";

const proposals = new WeakMap(); // the card that each proposal's node was drawn from

// A card is stored with its links as they are at the root.
function prepared(node, card) {
  for (const link of node.querySelectorAll('a[href^="/portal/"]')) link.setAttribute("href", own(link.getAttribute("href")));
  if (card.kind === "proposal") proposals.set(node, card);
  return node;
}

export const placeCard = (node, card, entry) => entry.add(prepared(node, card));

// Replaces the cards of this proposal that are out of date. The HTML is the server's own, with every value escaped.
export function renewProposal(list, card) {
  for (const old of card.kind === "proposal" ? list.querySelectorAll(".proposal") : []) {
    const was = proposals.get(old);
    if (!was || was.data.id !== card.data.id || was.html === card.html) continue;
    const holder = el("template");
    holder.innerHTML = card.html;
    old.replaceWith(prepared(holder.content.firstElementChild, card));
  }
}
