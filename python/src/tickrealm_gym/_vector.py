"""Several worlds in one process."""

from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np
from gymnasium.utils import seeding
from gymnasium.vector import AutoresetMode
from gymnasium.vector.utils import batch_space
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


class VectorEnv(
    gymnasium.vector.VectorEnv[Observation, NDArray[np.int64], NDArray[Any]]
):
    """`num_envs` worlds of one task, which step together on `threads` threads.

    A world whose episode has ended is reset by the next step, which ignores its action.
    The other arguments are those of `Env`.
    """

    def __init__(
        self,
        task: str,
        num_envs: int,
        game: Path | None = None,
        *,
        program: Path | None = None,
        threads: int | None = None,
        state_hashes: bool = False,
    ) -> None:
        self._process = GymProcess(task, game, program, state_hashes, num_envs, threads)
        self.metadata = {"autoreset_mode": AutoresetMode.NEXT_STEP}
        self.num_envs = num_envs
        self.action_names = self._process.action_names
        self.observation_names = self._process.observation_names
        self.single_action_space = self._process.action_space()
        self.single_observation_space = self._process.observation_space()
        self.action_space = batch_space(self.single_action_space, num_envs)
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self._randoms = [seeding.np_random()[0] for _ in range(num_envs)]
        self._latest: list[Result] = []

    def reset(
        self,
        *,
        seed: int | Sequence[int | None] | None = None,
        options: dict[str, Any] | None = None,
    ) -> tuple[Observation, dict[str, Any]]:
        """With one seed, world `i` plays as an `Env` would with `seed + i`."""
        if options:
            raise ValueError(f"unknown options: {sorted(options)}")
        if isinstance(seed, int):
            super().reset(seed=seed)
            seed = range(seed, seed + self.num_envs)
        if seed is not None and len(seed) != self.num_envs:
            raise ValueError(f"expected {self.num_envs} seeds, not {len(seed)}")
        for world, own_seed in enumerate(seed or ()):
            if own_seed is not None:
                self._randoms[world] = seeding.np_random(own_seed)[0]
        return self._run([reset_order(random) for random in self._randoms])

    def step(
        self, actions: NDArray[np.int64]
    ) -> tuple[
        Observation,
        NDArray[np.float64],
        NDArray[np.bool_],
        NDArray[np.bool_],
        dict[str, Any],
    ]:
        if not self.action_space.contains(np.asarray(actions)):
            raise ValueError(f"{actions!r} is not in {self.action_space}")
        orders: list[Order] = [{"step": int(action)} for action in actions]
        for world, result in enumerate(self._latest):
            if result["terminated"] or result["truncated"]:
                orders[world] = reset_order(self._randoms[world])
        observations, infos = self._run(orders)
        return (
            observations,
            np.array([it["reward"] for it in self._latest], dtype=np.float64),
            np.array([it["terminated"] for it in self._latest]),
            np.array([it["truncated"] for it in self._latest]),
            infos,
        )

    def action_masks(self) -> NDArray[np.bool_]:
        """Which actions can be taken now, with a row for each world."""
        return np.array([it["mask"] for it in self._latest], dtype=np.bool_)

    def close_extras(self, **kwargs: Any) -> None:
        self._process.close()

    def _run(self, orders: list[Order]) -> tuple[Observation, dict[str, Any]]:
        self._latest = self._process.run(orders)
        infos: dict[str, Any] = {}
        for world, result in enumerate(self._latest):
            infos = self._add_info(infos, info_of(result), world)
        rows = [it["observation"] for it in self._latest]
        return np.array(rows, dtype=np.float32), infos
