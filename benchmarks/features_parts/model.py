"""The scripted model. It makes the calls that it is given, one a round, and answers at once."""

import json
import re
import threading
import time
from collections.abc import Sequence

from shopclerk.testing import MessagesServer, Reply, Request, call, say

Calls = Sequence[tuple[str, dict]]
WORDS = {"message": "Here is what I found.", "done": True}


def filled(arguments: dict, result: str) -> dict:
    """Each "$p" becomes the next p_ handle in the result of the call before."""
    handles = iter(dict.fromkeys(re.findall(r"\bp_[a-z2-9]{5,}\b", result)))
    return json.loads(re.sub(r"\$p", lambda _: next(handles), json.dumps(arguments)))


class Model:
    def __init__(self) -> None:
        self.server = MessagesServer(self._play)
        self.calls: list[tuple[str, dict]] = []
        self._thread = 0

    @property
    def cpu(self) -> float:
        """Of the server's thread, whose checks of a long request cost more than the shop's turn."""
        return time.clock_gettime(time.pthread_getcpuclockid(self._thread)) if self._thread else 0

    def check(self) -> None:
        """A figure for work that wasn't done is worth nothing."""
        if problems := self.clear():
            raise RuntimeError(f"The script was not played: {problems}")

    def clear(self) -> list[object]:
        api = self.server.api
        problems = [*api.failures, *api.rejected, *self.calls]
        for kept in (api.failures, api.rejected, api.requests, self.calls):
            kept.clear()
        return problems

    def _play(self, request: Request) -> Reply:
        self._thread = threading.get_ident()
        if errors := [result.text for result in request.results if result.is_error]:
            raise RuntimeError(errors[0])
        tools = {tool["name"]: tool["input_schema"]["properties"] for tool in request.tools}
        if "send_report" in tools and "reply" not in tools:
            return call("send_report", subject="Yesterday", body="An ordinary day.")
        if not self.calls or request.body.get("tool_choice", {}).get("type") == "none" or not tools:
            return say(WORDS["message"])
        name, arguments = self.calls.pop(0)
        arguments = filled(arguments, "\n".join(r.text for r in request.results))
        if name not in tools:
            name, arguments = "use_tool", {"tool": name, "arguments": arguments}
        return call(name, **arguments, **WORDS if not self.calls and "done" in tools[name] else {})
