"""A model in the customer's place: it reads the chat as text, writes, and presses its buttons."""

import re
from dataclasses import dataclass, field
from typing import Any

from benchmarks.tau2_parts.domain import Json
from shopclerk.chat.conversation import Conversation
from shopclerk.core.cards import Action, Button
from shopclerk.core.errors import BadInput, ShopclerkError
from shopclerk.engine.loop import call_model
from shopclerk.engine.model import Model, ModelRequest
from shopclerk.engine.transcript import Message, Text
from shopclerk.evals.grading import UserView

MOST_STEPS = 40
PROMPT = """\
You play a customer who is signed in on an online shop's site and has opened its chat. The scenario in your \
first message says who you are and what you want. Each later message is what has appeared on your screen.

Each answer of yours is one thing that the customer does:
- A chat message, in your own words. Tell what the scenario has you tell, a little at a time, as people do. \
Make up no fact that it doesn't give: say that you don't know.
- /N presses the button shown as [/N Label]. If the button sends a form, add a value for each of its fields, \
separated by |, as in "/4 2 | too small". For a field with choices, give the choice's number.
- /end leaves the chat, once you have all that you came for or nothing more can be done.

A card with a Confirm button is the assistant asking for your confirmation. Read it, and press the button \
only if it says what you want at that point of the scenario. Nothing is changed until you do. Ask the \
assistant for what you want: use the other buttons only when it tells you to. The chat knows nothing of \
payment methods, so take it that a refund or charge goes where you want it to."""
_PRESS = re.compile(r"/(\d+)(.*)", re.DOTALL)


@dataclass
class SimulatedCustomer:
    model: Model
    chat: Conversation[Any]
    transcript: list[Message] = field(default_factory=list)  # from the customer's side
    rounds: list[int] = field(default_factory=list)  # of each of the agent's turns
    _buttons: list[Action] = field(default_factory=list)

    @property
    def seen(self) -> str:
        """All that the shop put on the screen."""
        return "\n".join(message.text for message in self.transcript[2::2])

    async def visit(self, scenario: Json) -> bool:
        """Whether the customer left within the limit of steps."""
        told = (f"{key}: {text}" for key, text in scenario["instructions"].items() if text)
        screen = "\n".join(["Your scenario:", *told, "", "The chat is open. Write your first message."])
        for _ in range(MOST_STEPS):
            news = Message("user", (Text(screen),))
            reply = await call_model(self.model, ModelRequest(PROMPT, (), tuple(self.transcript), [news]))
            self.transcript += [news, reply.message]
            if (line := reply.message.text.strip()) == "/end":
                return True
            try:
                screen = self._screen(await self._do(line))
            except BadInput as error:
                screen = str(error)
        return False

    async def _do(self, line: str) -> UserView:
        view = UserView()
        if pressed := _PRESS.fullmatch(line):
            button = self._button(int(pressed[1]), [value.strip() for value in pressed[2].split("|")])
            return UserView(await self.chat.press(button.tool, button.args))
        if re.search(r"(?<!\S)/(end|\d+)\b", line):
            raise BadInput("Nothing was sent. Give a message, a button or /end, one at a time.")
        async for event in self.chat.send(line):
            view.take(event)
            if event.name == "done" and event.data["mode"] != "model":
                raise ShopclerkError(f"The agent's model gave no answer. {' '.join(view.notices)}")
        self.rounds.append(view.rounds)
        return view

    def _button(self, number: int, typed: list[str]) -> Button:
        if not 0 < number <= len(self._buttons):
            raise BadInput(f"There is no button /{number}.")
        action, given, values = self._buttons[number - 1], iter(typed), []
        for asked in action.fields:
            value = next(given, "") if asked.label else ""
            if value and asked.choices:
                numbered = {str(n): choice for n, choice in enumerate(asked.choices, 1)}
                if value not in numbered:
                    raise BadInput(f'For "{asked.label}", give a number from 1 to {len(numbered)}.')
                value = numbered[value]
            values.append(value or asked.default)
        return action.filled(values)

    def _screen(self, view: UserView) -> str:
        first = len(self._buttons)
        lines = [f"│ {line}" for card in view.drawn for line in (*card.numbered_text(self._buttons), "")]
        for number, action in enumerate(self._buttons[first:], first + 1):
            for asked in (one for one in action.fields if one.label):
                choices = "; ".join(f"{n} = {text}" for n, text in enumerate(asked.choices.values(), 1))
                lines.append(f"A field of /{number}: {asked.label} ({choices or 'text'})")
        return "\n".join(filter(None, [*lines, *view.notices, view.prose])) or "Nothing new appeared."
