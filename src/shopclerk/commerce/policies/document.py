"""One Markdown file, cut into passages. The words are the shop's own; only its private notes are removed.

A line of its front matter may tie it to categories: `size_guide_for: [Jackets, Shirts]`. The rest of the
front matter is private notes, in any form, and is never parsed.
"""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from pathlib import Path
from typing import Any, Literal, NamedTuple

from markdown_it import MarkdownIt
from markdown_it.token import Token

from shopclerk.core.cards import markdown_parser
from shopclerk.core.errors import BadInput
from shopclerk.core.files import encoding_of, not_text_error, open_text
from shopclerk.core.text import clean, one_line

PageKind = Literal["policy", "size_guide", "help"]
FRONT_MATTER = re.compile(r"\A\s*(---|\+\+\+)[ \t]*\n(.*?)^(?:\1|\.\.\.)[ \t]*$", re.DOTALL | re.MULTILINE)
_TIE = re.compile(r"^(size_guide|help)_for[ \t]*[:=](.*\n(?:[ \t\]-].*\n)*)", re.MULTILINE)

LONGEST_POLICY_FILE = 200_000

_WITH_HTML = MarkdownIt("commonmark")  # which knows that a fence inside a comment starts no code
_CODE_OR_COMMENT = re.compile(r"(?<!`)(`{1,2})[^`\n]+\1|<!--")


class Tie(NamedTuple):
    kind: PageKind = "policy"
    categories: tuple[str, ...] = ()


_UNTIED = Tie()


def read_tie(text: str, file: str) -> Tie:
    front = FRONT_MATTER.match(text)
    if not (found := _TIE.findall(front[2]) if front else []):
        return _UNTIED
    import yaml  # slow to import, and most pages have no tie

    kind, value = found[0]
    try:
        names = yaml.load(value, yaml.BaseLoader)  # which makes only text, lists and mappings
    except (yaml.YAMLError, RecursionError):
        names = None
    names = [names] if isinstance(names, str) else names
    if len(found) > 1 or not isinstance(names, list) or not all(isinstance(name, str) for name in names):
        raise BadInput(
            "{file} needs one list of categories, like this: {example}",
            file=file,
            example=f'{kind}_for: ["Jackets", "Shirts"]',
        )
    return Tie(kind, tuple(filter(None, map(one_line, names))))


def with_tie(text: str, kind: str = "policy", categories: Sequence[str] = ()) -> str:
    """The page with this tie in place of its own. A policy has none."""
    front = FRONT_MATTER.match(text)
    fence, notes, body = (front[1], front[2], text[front.end() :]) if front else ("---", "", text)
    kept = _TIE.sub("", notes)
    if kind in ("size_guide", "help"):
        sign = ":" if fence == "---" else " ="
        kept = f"{kind}_for{sign} {json.dumps(list(categories), ensure_ascii=False)}\n{kept}"
    if kept == notes:
        return text
    body = body.lstrip("\n")
    return f"{fence}\n{kept}{fence}\n{body}" if kept else body


@dataclass(frozen=True)
class Passage:
    id: str  # "returns" for a whole policy, "returns#refunds" for a section, "returns#" for the opening
    title: str
    heading: str  # empty for a whole policy and for its opening
    markdown: str  # without the title or the heading
    kind: PageKind = "policy"
    categories: tuple[str, ...] = ()  # whose products a size guide or a help page is for

    def is_for(self, category: str) -> bool:
        return category.casefold() in map(str.casefold, self.categories)


@dataclass(frozen=True)
class PolicyDocument:
    whole: Passage
    parts: tuple[Passage, ...]  # none if the file has no sections


class _Heading(NamedTuple):
    tag: str
    text: str
    start: int  # lines
    end: int


def read_document(path: Path, encodings: Sequence[str]) -> PolicyDocument | None:
    """None if the file has nothing to show."""
    with open_text(path, encoding_of(path, encodings)) as file:
        text = file.read(LONGEST_POLICY_FILE + 1)
    if "\0" in text:
        raise not_text_error(path)
    if len(text) > LONGEST_POLICY_FILE:
        raise BadInput(f"{path} has over {LONGEST_POLICY_FILE:,} characters. Split it into several policies.")
    # Text pasted from a web page has no-break spaces, after which "##" is no heading.
    text = _without_comments(clean(text).replace("\xa0", " "))
    return _parse(one_line(path.stem), FRONT_MATTER.sub("", text), read_tie(text, path.name))


def with_generated(id: str, markdown: str, written: PolicyDocument | None) -> PolicyDocument | None:
    """One policy from Markdown that settings gave, and whatever the shop has written under the same id."""
    if not written:
        return _parse(id, markdown)
    own, sections = written.whole.markdown, markdown.partition("\n")[2]
    parts = (sections, own) if own.startswith("## ") else (own, sections)  # an opening stays the opening
    return _parse(id, "\n\n".join([f"# {written.whole.title}", *parts]))


def _parse(id: str, text: str, tie: Tie = _UNTIED) -> PolicyDocument | None:
    lines = text.split("\n")
    found: dict[str, Any] = {}
    headings = list(_headings(markdown_parser().parse(text, found)))
    name = re.sub(r"[-_]+", " ", id)
    title = name[:1].upper() + name[1:]
    if headings and headings[0].tag == "h1":
        first = headings.pop(0)
        title = first.text or title
        lines[first.start : first.end] = [""] * (first.end - first.start)
    whole = Passage(id, title, "", _join(lines), *tie)
    if not whole.markdown:
        return None
    links = {label: _join(lines[slice(*link["map"])]) for label, link in found.get("references", {}).items()}
    return PolicyDocument(whole, tuple(_parts(whole, lines, headings, links)) if headings else ())


def _parts(
    whole: Passage, lines: Sequence[str], headings: Sequence[_Heading], links: Mapping[str, str]
) -> Iterator[Passage]:
    ends = [*(heading.start for heading in headings), len(lines)]
    slugs: set[str] = set()
    for heading, end in zip([_Heading("", "", 0, 0), *headings], ends, strict=True):
        slug = "-".join(re.findall(r"\w+", heading.text.lower()))
        slug = f"{slug}-{len(slugs)}" if slug in slugs else slug
        slugs.add(slug)
        if body := _join(lines[heading.end : end]):
            # A link's address may be defined in another section.
            used = [
                link for label, link in links.items() if f"[{label}]" in body.upper() and link not in body
            ]
            markdown = "\n\n".join([body, *used])
            yield replace(whole, id=f"{whole.id}#{slug}", heading=heading.text, markdown=markdown)


def _headings(tokens: Sequence[Token]) -> Iterator[_Heading]:
    for at, token in enumerate(tokens):
        if token.type == "heading_open" and token.tag in ("h1", "h2") and token.level == 0 and token.map:
            words = (
                child.content or " " * (child.type == "softbreak") for child in tokens[at + 1].children or ()
            )
            yield _Heading(token.tag, one_line("".join(words)), *token.map)


def _without_comments(text: str) -> str:
    """Stricter than Markdown, which shows a comment that starts in mid-line and spans paragraphs."""
    starts = [0, *accumulate(len(line) + 1 for line in text.split("\n"))]
    fences = (token.map for token in _WITH_HTML.parse(text) if token.type == "fence" and token.map)
    code = [range(starts[first], starts[last]) for first, last in fences]
    kept, at = [], 0
    for match in _CODE_OR_COMMENT.finditer(text):
        if match[0] == "<!--" and match.start() >= at and not any(match.start() in span for span in code):
            kept.append(text[at : match.start()])
            close = text.find("-->", match.start() + 2)
            at = len(text) if close < 0 else close + 3
    # A comment on lines of its own takes them along, so that it doesn't split a list or a table.
    return re.sub(r"(?m)^[ \t\0]*\0[ \t]*\n|\0", "", "\0".join([*kept, text[at:]]))


def _join(lines: Sequence[str]) -> str:
    return re.sub(r"\A(?:[ \t]*\n)+", "", "\n".join(lines)).rstrip()
