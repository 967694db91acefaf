// Headings, tables, rules and code in answers to staff. Customers' answers have none, so prose.js leaves them
// as paragraphs, which this then redraws. As there, nothing can become a link or any other markup.
import { el } from "../dom.js";

const HEADING = /^#{1,6}\s+(.+)/;
const RULE = /^\s*([-*_])\1{2,}\s*$/;
const DASHES = /^:?-+:?$/;

export function formatAnswers(reply) {
  for (const paragraph of reply.querySelectorAll(".answer > p")) paragraph.replaceWith(...blocks(source(paragraph).split("\n")));
  for (const item of reply.querySelectorAll(".answer li")) item.replaceChildren(...inline(source(item)));
}

const MARKS = { strong: "**", em: "*", code: "`" };
function source(node) {
  if (node.localName === "br") return "\n";
  if (!node.localName) return node.textContent;
  const mark = MARKS[node.localName] ?? "";
  return mark + [...node.childNodes].map(source).join("") + mark;
}

function blocks(lines) {
  const found = [];
  while (lines.length) {
    const line = lines.shift();
    const [, heading] = HEADING.exec(line) ?? [];
    if (heading) found.push(el("h2", {}, ...inline(heading)));
    else if (RULE.test(line)) found.push(el("hr"));
    else if (line.includes("|") && lines[0]?.includes("|") && cells(lines[0]).every((cell) => DASHES.test(cell))) {
      const end = lines.findIndex((row) => !row.includes("|"));
      found.push(table(cells(line), ...lines.splice(0, end < 0 ? lines.length : end).map(cells)));
    } else if (found.at(-1)?.localName === "p") found.at(-1).append(el("br"), ...inline(line));
    else found.push(el("p", {}, ...inline(line)));
  }
  return found;
}

function cells(line) {
  const parts = line.trim().replace(/^\||(?<!\\)\|$/g, "").split(/(?<!\\)\|/);
  return parts.map((cell) => cell.trim().replaceAll("\\|", "|"));
}

function table(head, dashes, ...body) {
  const isFigure = (cell = "") => /^[^\p{L}]*\p{L}?\**$/u.test(cell);
  const isRight = (at) => /^-+:$/.test(dashes[at]) || (at > 0 && body.every((row) => isFigure(row[at])));
  const styles = head.map((_, at) => (isRight(at) ? { class: "number" } : {}));
  const row = (tag, texts) => el("tr", {}, ...texts.map((text, at) => el(tag, styles[at], ...inline(text))));
  const whole = el("table", {}, el("thead", {}, row("th", head)), el("tbody", {}, ...body.map((texts) => row("td", texts))));
  return el("div", { class: "scrolls", tabindex: 0 }, whole);
}

// Stars inside a word or a sum, as in "3*4*5", are not emphasis.
function inline(text) {
  return text.split(/(\*\*.+?\*\*|`[^`]+`|(?<![\w*])\*[^\s*](?:[^*]*[^\s*])?\*(?![\w*]))/).map((part, at) => {
    if (at % 2 === 0) return part;
    const [tag, mark] = Object.entries(MARKS).find(([, mark]) => part.startsWith(mark));
    const inner = part.slice(mark.length, -mark.length);
    return el(tag, {}, ...(tag === "strong" ? inline(inner) : [inner]));
  });
}
