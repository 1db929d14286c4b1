"""Learns the starter game's task `firewood` with tabular Q-learning.

It then plays worlds that it has not seen, and so does a player who chooses at random.
"""

import argparse
import time
from collections import defaultdict
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from tickrealm_gym import VectorEnv

DISCOUNT = 0.9
LEAST_LEARNING_RATE = 0.02
TEST_SEED = 1_000_000

Observation = NDArray[np.float32]
Mask = NDArray[np.bool_]
Policy = Callable[[Observation, Mask], int]
State = tuple[bool, bool]


class Learner:
    def __init__(self, envs: VectorEnv) -> None:
        actions = len(envs.action_names)
        self.busy = envs.observation_names.index("busy")
        self.logs = envs.observation_names.index("logs")
        self.values: dict[State, NDArray[np.float64]]
        self.values = defaultdict(lambda: np.zeros(actions))
        self.visits: dict[tuple[State, int], int] = defaultdict(int)

    def state(self, observation: Observation) -> State:
        return bool(observation[self.busy]), bool(observation[self.logs])

    def best(self, observation: Observation, mask: Mask) -> int:
        values = self.values[self.state(observation)]
        return int(np.where(mask, values, -np.inf).argmax())

    def value(self, observation: Observation, mask: Mask) -> float:
        return float(self.values[self.state(observation)][mask].max())

    def learn(self, observation: Observation, action: int, target: float) -> None:
        state = self.state(observation)
        self.visits[state, action] += 1
        rate = max(LEAST_LEARNING_RATE, self.visits[state, action] ** -0.7)
        self.values[state][action] += rate * (target - self.values[state][action])


def random_policy(seed: int) -> Policy:
    random = np.random.default_rng(seed)
    return lambda _, mask: int(random.choice(np.flatnonzero(mask)))


def train(envs: VectorEnv, steps: int, seed: int) -> Policy:
    learner, explore = Learner(envs), random_policy(seed)
    random = np.random.default_rng(seed + 1)
    observations, _ = envs.reset(seed=seed)
    masks, were_over = envs.action_masks(), np.zeros(envs.num_envs, dtype=np.bool_)
    for step in range(0, steps, envs.num_envs):
        exploration = max(0.15, 1 - 2 * step / steps)
        actions = [
            (explore if random.random() < exploration else learner.best)(*it)
            for it in zip(observations, masks, strict=True)
        ]
        after, rewards, terminated, truncated, _ = envs.step(np.array(actions))
        masks = envs.action_masks()
        # In a world that was over, this step was only a reset.
        for world in np.flatnonzero(~were_over):
            future = learner.value(after[world], masks[world])
            target = rewards[world] + (0 if terminated[world] else DISCOUNT * future)
            learner.learn(observations[world], actions[world], target)
        observations, were_over = after, terminated | truncated
    return learner.best


def play(envs: VectorEnv, policy: Policy, episodes: int) -> NDArray[np.float64]:
    """The total reward of each of `episodes` episodes."""
    returns: list[float] = []
    for first in range(0, episodes, envs.num_envs):
        observations, _ = envs.reset(seed=TEST_SEED + first)
        totals = np.zeros(envs.num_envs)
        playing = np.ones(envs.num_envs, dtype=np.bool_)
        while playing.any():
            seen = zip(observations, envs.action_masks(), strict=True)
            actions = np.array([policy(*it) for it in seen])
            observations, rewards, terminated, truncated, _ = envs.step(actions)
            totals += rewards * playing
            playing &= ~(terminated | truncated)
        returns.extend(totals)
    return np.array(returns[:episodes])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=4000, help="steps of training")
    parser.add_argument("--episodes", type=int, default=40, help="episodes of testing")
    parser.add_argument("--worlds", type=int, default=4)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()

    envs = VectorEnv("firewood", arguments.worlds)
    started = time.perf_counter()
    learned = train(envs, arguments.steps, arguments.seed)
    seconds = time.perf_counter() - started
    speed = arguments.steps / seconds
    print(f"Trained for {arguments.steps} steps in {seconds:.0f} s ({speed:.0f}/s).")
    for name, policy in ("Random", random_policy(arguments.seed)), ("Learned", learned):
        returns = play(envs, policy, arguments.episodes)
        error = returns.std(ddof=1) / np.sqrt(len(returns))
        print(f"{name}: mean return {returns.mean():.2f}, standard error {error:.2f}")
    envs.close()


if __name__ == "__main__":
    main()
