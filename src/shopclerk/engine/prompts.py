"""An agent's system prompt and skills, from a version of the prompts: `prompts/v{n}/<agent>/`."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from hashlib import sha256
from pathlib import Path
from typing import Any

from jinja2 import StrictUndefined, Template, TemplateSyntaxError
from jinja2.sandbox import ImmutableSandboxedEnvironment

from shopclerk.core.errors import BadInput
from shopclerk.core.files import open_text

_SKILL = re.compile(r"---[ \t]*\n(?P<front>.*?\n)---[ \t]*(?:\n|\Z)(?P<body>.*)", re.DOTALL)
_PLAIN_FRONT = re.compile(
    r"name: (?P<name>.+)\ndescription: (?P<description>.+)\n"
    r"(?:tools: (?P<tools>[\w, ]+)\n)?(?:examples:\n(?P<examples>(?: *- .+\n)+))?"
)
_LONGEST = 100_000  # characters, in a file or in a filled-in prompt
_TEMPLATES = ImmutableSandboxedEnvironment(undefined=StrictUndefined, trim_blocks=True)


@dataclass(frozen=True)
class PromptVersion:
    name: str
    files: Mapping[str, str]  # by path within its folder

    @classmethod
    def read(cls, folder: Path) -> "PromptVersion":
        files = {}
        for path in sorted([*folder.glob("*/system.md"), *folder.glob("*/skills/*/SKILL.md")]):
            with open_text(path) as file:
                text = files[path.relative_to(folder).as_posix()] = file.read(_LONGEST + 1)
            if len(text) > _LONGEST:
                raise BadInput(f"{path} has over {_LONGEST:,} characters. Shorten it.")
        return cls(folder.name, files)

    @cached_property
    def digest(self) -> str:
        return sha256(json.dumps(sorted(self.files.items())).encode()).hexdigest()


@dataclass(frozen=True)
class Prompt:
    version: str
    system: str  # the same bytes for every user, so that all share one cache entry
    skills: Mapping[str, str]
    values: Mapping[str, Any] = field(default_factory=dict, repr=False)  # to fill in another version
    uses: Mapping[str, str] = field(default_factory=dict, repr=False)  # each skill's description
    skill_tools: Mapping[str, Sequence[str]] = field(default_factory=dict, repr=False)  # that load with it
    skill_examples: Mapping[str, Sequence[str]] = field(default_factory=dict, repr=False)  # of requests

    @classmethod
    def read(cls, agent: str, version: PromptVersion, /, **values: Any) -> "Prompt":
        paths = (path for path in sorted(version.files) if path.startswith(f"{agent}/skills/"))
        skills = [read_skill(version.files[path], f"prompts/{version.name}/{path}") for path in paths]
        for added in values.get("added_skills", ()):
            if any(skill["name"] == added["name"] for skill in skills):
                raise BadInput(f'Two skills are named "{added["name"]}". Rename the one in your extension.')
            skills.append(added)
        bodies = {skill["name"]: skill["body"].strip() for skill in skills}
        if len(bodies) < len(skills):
            raise BadInput(f"Two skills in prompts/{version.name}/{agent} have the same name. Rename one.")
        system = _system(version, f"{agent}/system.md", values | {"skills": skills})
        uses = {skill["name"]: skill["description"] for skill in skills}
        tools = {one["name"]: re.findall(r"\w+", one["tools"]) for one in skills if "tools" in one}
        examples = {one["name"]: one["examples"].splitlines() for one in skills if "examples" in one}
        return cls(version.name, system, bodies, values, uses, tools, examples)


def _system(version: PromptVersion, path: str, values: dict[str, Any]) -> str:
    name = f"prompts/{version.name}/{path}"
    if path not in version.files:
        raise BadInput(f"{name} is missing. Copy it from another version.")
    try:
        system = _template(version.files[path]).render(values).strip()
    except TemplateSyntaxError as error:
        raise BadInput(
            f"{name}, line {error.lineno}, is not a valid template ({error.message}). "
            "For plain braces, put {% raw %} and {% endraw %} around them."
        ) from None
    except Exception as error:  # a template is a small program, and can fail as one
        raise BadInput(f"{name} can't be filled in: {error}. It may use: {', '.join(values)}.") from None
    if not 0 < len(system) <= _LONGEST:
        raise BadInput(f"{name} comes to {len(system):,} characters. Give it 1 to {_LONGEST:,}.")
    return system


@lru_cache(maxsize=32)
def _template(source: str) -> Template:
    return _TEMPLATES.from_string(source)


def read_skill(text: str, source: str) -> dict[str, str]:
    """A SKILL.md's name, description and body, and any tools and examples. Other keys are ignored."""
    if not (skill := _SKILL.fullmatch(text)):
        raise BadInput(
            f"{source} must start with these four lines: "
            '"---", "name: NAME", "description: WHEN TO USE IT" and "---".'
        )
    # Just these lines are taken word for word, so a colon or "#" needs no quotes.
    plain = _PLAIN_FRONT.fullmatch(skill["front"])
    front = plain.groupdict() if plain else _yaml_front(skill["front"], source)
    return {key: value for key, value in front.items() if value} | {"body": skill["body"]}


def _yaml_front(front: str, source: str) -> dict[str, str]:
    import yaml  # slow to import, and no built-in skill needs it

    try:
        # This loader makes only text, lists and mappings. The "\n" stands for "---" in its line numbers.
        keys = yaml.load("\n" + front, yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError) as error:
        raise BadInput(
            f"{source} starts with invalid YAML. Put a value that has a colon in quotes. {error}"
        ) from None
    found = {}
    for key in ("name", "description"):
        value = keys.get(key) if isinstance(keys, dict) else None
        if not isinstance(value, str) or not value.strip():
            raise BadInput(f'{source} needs "{key}:" with some text, between its two "---" lines.')
        found[key] = " ".join(value.split())  # the system prompt has one line for each skill
    for key in ("tools", "examples"):
        given = keys.get(key)
        found[key] = "\n".join(
            one for one in (given if isinstance(given, list) else [given]) if isinstance(one, str)
        )
    return found
