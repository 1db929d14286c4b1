"""One world."""

from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray

from tickrealm_gym._process import (
    GymProcess,
    Observation,
    Order,
    Path,
    Result,
    info_of,
    reset_order,
)


class Env(gymnasium.Env[Observation, int | np.int64]):
    """One of a game's `gym_tasks`. Each episode has a new world.

    `game` is the game's folder, by default the starter game. `program` is the
    `tickrealm` command, or the game's own if it has Rust plugins. `state_hashes`
    adds a hash of the whole world to each `info`.
    """

    def __init__(
        self,
        task: str,
        game: Path | None = None,
        *,
        program: Path | None = None,
        state_hashes: bool = False,
    ) -> None:
        self._process = GymProcess(task, game, program, state_hashes)
        self.action_names = self._process.action_names
        self.observation_names = self._process.observation_names
        self.action_space = self._process.action_space()
        self.observation_space = self._process.observation_space()
        self._mask = [False] * len(self.action_names)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        if options:
            raise ValueError(f"unknown options: {sorted(options)}")
        super().reset(seed=seed)
        observation, result = self._run(reset_order(self.np_random))
        return observation, info_of(result)

    def step(
        self, action: int | np.int64
    ) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        """Takes an action. One that is masked counts as waiting."""
        if not self.action_space.contains(action):
            raise ValueError(f"{action!r} is not in {self.action_space}")
        observation, result = self._run({"step": int(action)})
        ended = result["terminated"], result["truncated"]
        return observation, result["reward"], *ended, info_of(result)

    def action_masks(self) -> NDArray[np.bool_]:
        """Which actions can be taken now."""
        return np.array(self._mask, dtype=np.bool_)

    def close(self) -> None:
        self._process.close()

    def _run(self, order: Order) -> tuple[Observation, Result]:
        (result,) = self._process.run([order])
        self._mask = result["mask"]
        return np.array(result["observation"], dtype=np.float32), result
