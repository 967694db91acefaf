"""Loads a shop's extensions and adds them to its agents and proposals. None can take over a name.

An extension's folder may hold templates/, cards.css, skills/ and locales/.
"""

import re
import tomllib
import traceback
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from importlib import import_module
from pathlib import Path

from jinja2 import Environment, TemplateSyntaxError

from shopclerk.agents.extensions.extension import Extension
from shopclerk.agents.extensions.kinds import ExtensionKind
from shopclerk.agents.extensions.tools import basic_with, lookup_of, tool_of
from shopclerk.agents.extensions.visit import VisitDeps
from shopclerk.agents.prompt_files import built_in_prompts
from shopclerk.commerce.proposals import Kind
from shopclerk.core.db import Database
from shopclerk.core.errors import BadInput, ShopclerkError
from shopclerk.core.files import open_text
from shopclerk.core.languages import vocabulary
from shopclerk.core.languages.translation import Translator
from shopclerk.core.shop_modules import import_file
from shopclerk.engine.agent import Agent
from shopclerk.engine.context import Deps
from shopclerk.engine.prompts import Prompt, read_skill

_FIX = (
    'In shop.toml, `extensions` takes a file in the shop\'s folder, like "clerk.py", or an installed module.'
)
_BLANK = re.compile(r"{(\w*)")


def load_extension(name: str, folder: Path) -> Extension:
    path = (folder / name).resolve()
    file = path / "__init__.py" if path.is_dir() else path
    if name.endswith(".py") and not file.is_file():
        raise BadInput(f"There is no extension at {file}. {_FIX}")
    try:
        module = import_file(file) if file.is_file() else import_module(name)
    except Exception as error:
        if isinstance(error, ModuleNotFoundError) and f"{name}.".startswith(f"{error.name}."):
            raise BadInput(f'There is no extension "{name}". {_FIX}') from None
        raise BadInput(f'The extension "{name}" can\'t be loaded. {_explained(error)}') from error
    if not isinstance(extension := getattr(module, "extension", None), Extension):
        raise BadInput(f'"{name}" has no extension. Give it the line: extension = Extension()')
    return extension


def _explained(error: Exception) -> str:
    """The error, with the line of the extension's module that led to it."""
    cause = str(error) if isinstance(error, ShopclerkError) else f"{type(error).__name__}: {error}"
    own = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.name == "<module>"]
    return f"{own[-1].filename}, line {own[-1].lineno}: {cause}" if own else cause


class InstalledExtensions:
    def __init__(self, extensions: Sequence[Extension], templates: Sequence[Path]) -> None:
        self.all = [*dict.fromkeys(extensions)]
        if odd := [one for one in self.all if not isinstance(one, Extension)]:
            raise BadInput(f"{odd[0]!r} is not an Extension. Pass the object that Extension() made.")
        self._folders = [*dict.fromkeys(one._folder for one in self.all)]
        self.templates = template_folders(self._folders, templates)
        self.styles = read_styles(self._folders)
        self.translate = Translator({"ko": read_korean(self._folders)})

    def kinds(self, database: Database) -> list[ExtensionKind]:
        return [ExtensionKind(kind, database, self.translate) for one in self.all for kind in one._kinds]

    def verify(self, kinds: Iterable[Kind], make_agents: Callable[[], object]) -> None:
        """Builds the agents now, so that a mistake stops the shop from opening and not a customer's turn."""
        if self.all:
            _require_unique("kinds of proposal", (kind.name for kind in kinds))
            make_agents()

    @property
    def write_elsewhere(self) -> bool:
        return any(kind.write for one in self.all for kind in one._kinds)

    def extend(self, agent: Agent[Deps], deps: VisitDeps) -> Agent[Deps]:
        if not self.all:
            return agent
        name = agent.name
        tools = [tool_of(added, deps) for one in self.all for added in one._tools if added.agent == name]
        ahead = [added for one in self.all for added in one._look_aheads if added.agent == name]
        looks = [tool_of(added, deps) for added in ahead]  # as buttons, to fill their cards again
        names = (tool.spec.name for tool in (*agent.tools, *agent.buttons, *tools, *looks))
        _require_unique(f"tools of the {name} agent", names)
        values = {**agent.prompt.values, "added_skills": read_skills(self._folders, name)}
        return replace(
            agent,
            tools=(*agent.tools, *tools),
            buttons=(*agent.buttons, *looks),
            look_ahead=(*agent.look_ahead, *(lookup_of(added, deps) for added in ahead)),
            basic=basic_with(agent.basic, looks),
        ).with_prompt(Prompt.read(name, built_in_prompts(), **values))


def without_remote_writes(extension: Extension) -> Extension:
    """For a copy of a shop: what is approved there stays in the copy."""
    copied = Extension(extension._folder)
    copied._tools, copied._look_aheads = extension._tools, extension._look_aheads
    copied._kinds = [replace(kind, write=None) for kind in extension._kinds]
    return copied


def _require_unique(what: str, names: Iterable[str]) -> None:
    if twice := [name for name, count in Counter(names).items() if count > 1]:
        raise BadInput(f'Two {what} are named "{twice[0]}". Rename the function in your extension.')


def template_folders(folders: Sequence[Path], built_in: Sequence[Path]) -> list[Path]:
    """The folders for a renderer. No template hides another."""
    own = [folder / "templates" for folder in folders]
    taken = {file.name: "a built-in card" for folder in built_in for file in folder.glob("*.html")}
    for file in (file for folder in own for file in sorted(folder.glob("*.html"))):
        if file.name in taken:
            raise BadInput(f"{file} has the same name as {taken[file.name]}. Rename it, and its card's kind.")
        taken[file.name] = str(file)
        try:
            Environment(autoescape=True).parse(_text(file))
        except TemplateSyntaxError as error:
            raise BadInput(f"{file}, line {error.lineno}, is not a valid template: {error.message}") from None
    return [*built_in, *own]


def read_styles(folders: Sequence[Path]) -> str:
    return "\n".join(_text(file) for folder in folders for file in folder.glob("cards.css"))


def read_skills(folders: Sequence[Path], agent: str) -> list[dict[str, str]]:
    files = (file for folder in folders for file in sorted(folder.glob(f"skills/{agent}/*/SKILL.md")))
    return [read_skill(_text(file), str(file)) for file in files]


def read_korean(folders: Sequence[Path]) -> dict[str, str]:
    """Translations, by their English. Of two extensions that translate the same words, the first wins."""
    found: dict[str, str] = {}
    for file in (file for folder in folders for file in folder.glob("locales/ko.toml")):
        try:
            words = tomllib.loads(_text(file))
        except tomllib.TOMLDecodeError as error:
            example = vocabulary.by_language("words.own_name")["ko"]
            raise BadInput(f'{file} is not valid TOML: {error}. Write "English" = "{example}".') from None
        for english, text in words.items():
            if not isinstance(text, str) or not {*_BLANK.findall(text)} <= {*_BLANK.findall(english)}:
                raise BadInput(f'In {file}, "{english}" needs text with no {{blanks}} but the English\'s.')
        found = words | found
    return found


def _text(file: Path) -> str:
    with open_text(file) as opened:
        return opened.read()
