"""What the parts run on: copies of the sample shop, one server for each side, and the tables."""

import asyncio
import os
import shutil
import socket
import sqlite3
import subprocess
import sys
import time
from collections.abc import AsyncIterator, Iterable, Sequence
from contextlib import asynccontextmanager, closing, suppress
from dataclasses import dataclass
from functools import cached_property
from math import ceil
from pathlib import Path

import aiohttp
import psutil
import tomlkit

from benchmarks.speed_parts.model import Model
from benchmarks.speed_parts.script import MODEL
from shopclerk.agents.memory import EXTRACTION_JOB
from shopclerk.evals.sample.shop import create_sample_shop

ROOT = Path(__file__).parents[2]
SHOPCLERK = (sys.executable, "-m", "shopclerk.cli.main")
OURS, LEARNING = "shopclerk", "shopclerk, learning"
PEERS = {"pydantic-ai": "with_pydantic_ai", "LangGraph": "with_langgraph", "agno": "with_agno"}
_NO_TELEMETRY = {"AGNO_TELEMETRY": "false", "LANGSMITH_TRACING": "false", "OTEL_SDK_DISABLED": "true"}


@dataclass(frozen=True)
class Server:
    name: str
    folder: Path
    url: str
    process: psutil.Process
    http: aiohttp.ClientSession

    def queued_extractions(self, *, waiting: bool = True) -> int:
        """With `waiting`, those that wait for their conversation to go quiet count too."""
        query = "SELECT count(*) FROM jobs WHERE kind = ? AND (? OR attempts OR due_at <= ?)"
        with closing(sqlite3.connect(self.folder / "data/shop.db")) as database:
            return database.execute(query, (EXTRACTION_JOB, waiting, time.time_ns() // 1000)).fetchone()[0]

    @property
    def cpu_seconds(self) -> float:
        """User and system time, of all its threads. /proc would give it only in steps of 10 ms."""
        return time.clock_gettime(~self.process.pid << 3 | 2)  # the id that clock_getcpuclockid(3) gives


@dataclass
class Rig:
    folder: Path
    model: Model
    quick: bool
    peers_environment: Path

    @cached_property
    def sample(self) -> Path:
        create_sample_shop(self.folder / "sample", "en")
        return self.folder / "sample"

    @cached_property
    def peers_python(self) -> Path:
        """shopclerk is installed there too, since the peers call its tools."""
        python = self.peers_environment / "bin" / "python"
        if not python.exists():
            subprocess.run(
                ["uv", "venv", "-q", "--python", sys.executable, self.peers_environment], check=True
            )
        wanted = ["-e", ".", "--group", "peers", "-c", "constraints.txt"]
        subprocess.run(["uv", "pip", "install", "-q", "--python", python, *wanted], cwd=ROOT, check=True)
        return python

    @property
    def variables(self) -> dict[str, str]:
        model = {"ANTHROPIC_API_KEY": self.model.key, "ANTHROPIC_BASE_URL": self.model.url}
        return os.environ | _NO_TELEMETRY | model

    @asynccontextmanager
    async def servers(self, *names: str, shop: Path | None = None) -> AsyncIterator[list[Server]]:
        """Each has a fresh copy of the shop, which by default is the sample."""
        folders = [shutil.copytree(shop or self.sample, self.folder / f"side-{n}") for n in range(len(names))]
        try:
            async with self.serving(dict(zip(names, folders, strict=True))) as servers:
                yield servers
        finally:
            for folder in folders:
                shutil.rmtree(folder)

    @asynccontextmanager
    async def serving(self, folders: dict[str, Path]) -> AsyncIterator[list[Server]]:
        servers = []
        # A server closes a connection that has been idle for five seconds.
        connector = aiohttp.TCPConnector(limit=0, keepalive_timeout=2)
        async with aiohttp.ClientSession(connector=connector, raise_for_status=True) as http:
            try:
                servers.extend(self._start(name, folder, http) for name, folder in folders.items())
                for server in servers:
                    await ready(server.process, http, server.url)
                yield servers
            finally:
                for server in servers:
                    stop(server.process)

    def _start(self, name: str, folder: Path, http: aiohttp.ClientSession) -> Server:
        _lift_limits(folder / "shop.toml", learn=name == LEARNING)
        port = str(free_port())
        if name in PEERS:
            command = [self.peers_python, "-m", "benchmarks.peers.server", PEERS[name], folder, port, MODEL]
        else:
            command = [*SHOPCLERK, "--shop", folder, "serve", "--port", port, "--model", f"anthropic:{MODEL}"]
        process = psutil.Popen(command, cwd=ROOT, env=self.variables, stdout=subprocess.DEVNULL)
        return Server(name, folder, f"http://127.0.0.1:{port}", process, http)


def _lift_limits(file: Path, *, learn: bool) -> None:
    """One address sends every message. The limits are still checked, and no answer comes from the cache."""
    settings = tomlkit.parse(file.read_text())
    settings.setdefault("assistant", {})["review"] = learn  # the background model does both jobs, or neither
    settings.setdefault("assistant", {})["cache_answers"] = False
    settings["memory"] = {"learn": learn}
    settings["spending"] = {"daily_cap": 100_000}
    settings["server"] = {"per_minute": {"conversations": 100_000, "messages": 100_000}}
    file.write_text(tomlkit.dumps(settings))


async def ready(process: psutil.Popen, http: aiohttp.ClientSession, url: str, path: str = "/healthz") -> None:
    async with asyncio.timeout(300):
        while process.poll() is None:
            with suppress(aiohttp.ClientConnectionError):
                async with http.get(url + path):
                    return
            await asyncio.sleep(0.02)
    raise SystemExit(f"This did not start: {process.args}")


def stop(process: psutil.Popen) -> None:
    with suppress(psutil.NoSuchProcess):
        process.kill()
    process.wait()


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def require(holds: object, problem: str) -> None:
    """A figure for a job that wasn't done is worth nothing, so the run ends."""
    if not holds:
        raise SystemExit(f"Check failed: {problem}")


def p95(values: Iterable[float]) -> float:
    ordered = sorted(values)
    return ordered[ceil(0.95 * len(ordered)) - 1]


def verdict(is_met: bool) -> str:
    return "met" if is_met else "**missed**"


def table(title: str, heads: Sequence[str], rows: Iterable[Sequence[object]], note: str = "") -> None:
    lines = ["| " + " | ".join(map(str, row)) + " |" for row in (heads, *rows)]
    lines.insert(1, "|---" * len(heads) + "|")
    print(f"### {title}", "\n".join(lines), *filter(None, [note]), sep="\n\n", end="\n\n", flush=True)
