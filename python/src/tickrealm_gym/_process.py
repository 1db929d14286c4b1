"""Runs `tickrealm gym`, and speaks its JSON lines."""

import contextlib
import json
import os
import subprocess
import tempfile
import weakref
from collections.abc import Sequence
from typing import IO, Any, NotRequired, TypedDict

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

Path = str | os.PathLike[str]
Order = dict[str, int] | None
Observation = NDArray[np.float32]


class GymError(RuntimeError):
    """The program could not start, has stopped, or refused an order."""


class Result(TypedDict):
    observation: list[float]
    mask: list[bool]
    reward: float
    terminated: bool
    truncated: bool
    was_masked: bool
    ticks: int
    hash: NotRequired[str]


def reset_order(random: np.random.Generator) -> Order:
    return {"reset": int(random.integers(2**63))}


def info_of(result: Result) -> dict[str, Any]:
    info = {
        # `Discrete.sample` takes a mask of this type.
        "action_mask": np.array(result["mask"], dtype=np.int8),
        "was_masked": result["was_masked"],
        "ticks": result["ticks"],
    }
    if "hash" in result:
        info["state_hash"] = result["hash"]
    return info


def _stop(process: "subprocess.Popen[bytes]", errors: IO[bytes]) -> None:
    # Its worlds are never saved, so there is nothing to wait for.
    process.kill()
    process.wait()
    for file in (process.stdin, process.stdout, errors):
        if file:
            with contextlib.suppress(BrokenPipeError):
                file.close()


class GymProcess:
    def __init__(
        self,
        task: str,
        game: Path | None,
        program: Path | None,
        state_hashes: bool,
        worlds: int = 1,
        threads: int | None = None,
    ) -> None:
        program = program or os.environ.get("TICKREALM_PROGRAM", "tickrealm")
        command = [os.fspath(program), "gym", f"--task={task}", f"--worlds={worlds}"]
        if threads is not None:
            command.append(f"--threads={threads}")
        if state_hashes:
            command.append("--hashes")
        if game is not None:
            command += ["--", os.fspath(game)]

        # A pipe that nobody reads would block the program once it was full.
        self._errors = tempfile.TemporaryFile()  # noqa: SIM115
        pipe = subprocess.PIPE
        try:
            self._process = subprocess.Popen(
                command, stdin=pipe, stdout=pipe, stderr=self._errors
            )
        except OSError as error:
            self._errors.close()
            raise GymError(
                f"cannot run `{program}`: {error.strerror}. "
                "Give `program`, or set TICKREALM_PROGRAM."
            ) from error
        self._stop = weakref.finalize(self, _stop, self._process, self._errors)

        hello = self._exchange(b"")
        self.action_names: tuple[str, ...] = tuple(hello["actions"])
        self._numbers = hello["observations"]
        self.observation_names = tuple(str(it["name"]) for it in self._numbers)

    def action_space(self) -> "spaces.Discrete[np.int64]":
        return spaces.Discrete(len(self.action_names))

    def observation_space(self) -> "spaces.Box[np.float32]":
        low = np.array([it["low"] for it in self._numbers], dtype=np.float32)
        high = np.array([it["high"] for it in self._numbers], dtype=np.float32)
        return spaces.Box(low, high, dtype=np.float32)

    def run(self, orders: Sequence[Order]) -> list[Result]:
        """Gives each world its order. Those with None have no result."""
        reply = self._exchange(json.dumps(orders).encode() + b"\n")
        if "error" in reply:
            raise GymError(reply["error"])
        return [result for result in reply["results"] if result is not None]

    def close(self) -> None:
        self._stop()

    def _exchange(self, request: bytes) -> Any:
        if not self._stop.alive:
            raise GymError("the environment is closed")
        assert self._process.stdin and self._process.stdout
        try:
            with contextlib.suppress(BrokenPipeError):
                self._process.stdin.write(request)
                self._process.stdin.flush()
            line = self._process.stdout.readline()
        except BaseException:
            # After an interrupt, the next reply would be taken for the wrong request's.
            self.close()
            raise
        if line.endswith(b"\n"):
            return json.loads(line)
        status = self._process.wait()
        self._errors.seek(0)
        said = self._errors.read().decode(errors="replace").strip()
        self.close()
        raise GymError(f"`tickrealm gym` ended with status {status}: {said}")
