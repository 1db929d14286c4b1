"""A server on loopback, and players who reach it through the `mcp` package."""

import os
import re
import subprocess
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mcp import Client, StdioServerParameters
from mcp.types import TextContent

PROGRAM = os.environ.get("TICKREALM_PROGRAM", "tickrealm")


class Player:
    def __init__(self, client: Client) -> None:
        self.client = client
        self.replies: list[str] = []

    async def attempt(self, tool: str, **arguments: Any) -> tuple[bool, str]:
        """Whether the call succeeded, and its text."""
        result = await self.client.call_tool(tool, arguments)
        (content,) = result.content
        assert isinstance(content, TextContent)
        # Pytest shows this if the test fails.
        print(f">>> {tool} {arguments}\n{content.text}")
        self.replies.append(content.text)
        return not result.is_error, content.text

    async def call(self, tool: str, **arguments: Any) -> str:
        succeeded, text = await self.attempt(tool, **arguments)
        assert succeeded, text
        return text

    async def fail(self, tool: str, **arguments: Any) -> str:
        succeeded, text = await self.attempt(tool, **arguments)
        assert not succeeded, text
        return text

    async def offer(self, label: str, about: str = "") -> int:
        """Finds an offer, which may take a moment to come."""
        for _ in range(30):
            listed = await self.call("list_actions", find=about or label)
            if number := number_of(label, listed):
                return number
            await self.call("wait", until=label, seconds=1)
        raise AssertionError(f"nothing offers {label}")

    async def do(self, label: str, about: str = "", **arguments: Any) -> str:
        return await self.call("act", offer=await self.offer(label, about), **arguments)

    async def hear(self, text: str) -> str:
        """The reply that has `text`, which may have come already."""
        if not any(text in it for it in self.replies):
            await self.call("wait", until=text, seconds=50)
        found = [it for it in self.replies if text in it]
        assert found, f"never heard {text}"
        return found[0]


def number_of(label: str, reply: str) -> int | None:
    found = re.search(rf'\[(\d+)\] "?{re.escape(label)}', reply)
    return int(found[1]) if found else None


@dataclass
class Server:
    address: str
    home: Path

    def run(self, *arguments: str) -> str:
        command, variables = [PROGRAM, *arguments], environment(self.home)
        return subprocess.check_output(command, cwd=self.home, env=variables, text=True)

    @asynccontextmanager
    async def join(self, name: str, **options: Any) -> AsyncIterator[Player]:
        arguments = ["mcp", self.address, "--name", name]
        program = StdioServerParameters(
            command=PROGRAM, args=arguments, env=environment(self.home)
        )
        async with Client(program, read_timeout_seconds=120, **options) as client:
            yield Player(client)


def environment(home: Path) -> dict[str, str]:
    inherited = {k: v for k, v in os.environ.items() if k != "TICKREALM_DB"}
    own = {"TICKREALM_HOME": str(home), "TICKREALM_PASSWORD": "correct horse"}
    return inherited | own


@contextmanager
def serve(home: Path, game: Path) -> Iterator[Server]:
    command = [PROGRAM, "serve", str(game), "--listen", "127.0.0.1:0"]
    with subprocess.Popen(
        command, cwd=home, env=environment(home), stdout=subprocess.PIPE, text=True
    ) as process:
        try:
            assert process.stdout
            line = process.stdout.readline()
            assert line.startswith("Listening on "), line
            yield Server(line.split()[-1], home)
        finally:
            process.kill()
