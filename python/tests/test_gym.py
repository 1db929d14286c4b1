import json
import os
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from learn_firewood import play, random_policy, train

from tickrealm_gym import Env, GymError, VectorEnv

PROGRAM = os.environ.get("TICKREALM_PROGRAM", "tickrealm")
YARD = Path(__file__).parent / "yard"


@pytest.fixture
def errand() -> Iterator[Env]:
    env = Env("errand", YARD)
    yield env
    env.close()


def take(env: Env, action: str) -> tuple[Any, float, bool, bool, dict[str, Any]]:
    return env.step(env.action_names.index(action))


def allowed(env: Env) -> set[str]:
    return {env.action_names[it] for it in np.flatnonzero(env.action_masks())}


def trace(env: Env, seed: int, steps: int) -> list[Any]:
    policy = random_policy(0)
    observation, info = env.reset(seed=seed)
    seen: list[Any] = [info["state_hash"]]
    for _ in range(steps):
        observation, reward, *_, info = env.step(
            policy(observation, env.action_masks())
        )
        seen.append((observation.tolist(), reward, info["state_hash"]))
    return seen


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("task", ["firewood", "goblins"])
def test_the_starter_tasks_pass_gymnasiums_check(task: str) -> None:
    with gymnasium.make("Tickrealm-v0", task=task) as env:
        check_env(env.unwrapped)


def test_a_seed_and_actions_decide_the_whole_world() -> None:
    one, other = (Env("goblins", state_hashes=True) for _ in range(2))
    first = trace(one, 7, 15)
    different = trace(other, 8, 15)
    assert [it[0] for it in different[1:]] != [it[0] for it in first[1:]]
    # This process has played another episode first.
    assert trace(other, 7, 15) == first


def test_masks_follow_the_world_and_rewards_follow_the_task(errand: Env) -> None:
    observation, info = errand.reset(seed=1)
    seen = dict(zip(errand.observation_names, observation, strict=True))
    assert (seen["coins"], seen["cook.seen"], seen["cook.north"]) == (2, 1, 2)
    assert allowed(errand) == {"wait", "talk", "east", "drop"}
    assert info["action_mask"].tolist() == errand.action_masks().tolist()

    _, reward, terminated, _, info = take(errand, "agree")
    assert (reward, terminated, info["was_masked"]) == (-0.25, False, True)

    take(errand, "talk")
    assert "agree" in allowed(errand)
    observation, reward, terminated, truncated, info = take(errand, "agree")
    assert (reward, terminated, truncated) == (20 - 0.25, True, False)
    assert info["ticks"] == 3 + 3 + 1
    assert observation[0] == 10, "22 coins are held to the observation's bounds"


def test_fixed_steps_leave_the_ticks_as_they_are() -> None:
    with Env("clock", YARD) as env:
        env.reset()
        assert [env.step(0)[1] for _ in range(20)] == [2] * 20


def test_an_episode_is_cut_short_at_its_tick_limit(errand: Env) -> None:
    errand.reset(seed=1)
    steps = [take(errand, "east") for _ in range(4)]
    assert [it[4]["ticks"] for it in steps] == [3, 6, 9, 10]
    assert [it[3] for it in steps] == [False, False, False, True]
    assert "east" not in allowed(errand), "the yard ends there"
    with pytest.raises(GymError, match="reset it first"):
        take(errand, "wait")


@pytest.mark.parametrize("threads", [1, 3])
def test_a_vector_plays_as_separate_worlds_would(threads: int) -> None:
    ours = VectorEnv("errand", 3, YARD, threads=threads, state_hashes=True)
    theirs = gymnasium.make_vec(
        "Tickrealm-v0", 3, "sync", task="errand", game=YARD, state_hashes=True
    )
    assert ours.observation_space == theirs.observation_space
    np.testing.assert_equal(ours.reset(seed=5), theirs.reset(seed=5))
    ours.action_space.seed(1)
    ends = 0
    for _ in range(8):
        actions = ours.action_space.sample()
        result = ours.step(actions)
        np.testing.assert_equal(result, theirs.step(actions))
        np.testing.assert_equal(ours.action_masks(), result[4]["action_mask"] == 1)
        ends += (result[2] | result[3]).sum()
    assert ends >= 3
    ours.close()
    theirs.close()


def test_the_example_learns_to_beat_chance() -> None:
    envs = VectorEnv("firewood", 2)
    learned = play(envs, train(envs, 1600, seed=0), 6)
    by_chance = play(envs, random_policy(0), 6)
    envs.close()
    assert learned.mean() > by_chance.mean() + 1


def test_mistakes_are_named(errand: Env) -> None:
    with pytest.raises(GymError, match="reset it first"):
        errand.step(0)
    errand.reset()
    with pytest.raises(ValueError, match="99 is not in Discrete"):
        errand.step(99)
    errand.close()
    with pytest.raises(GymError, match="closed"):
        errand.step(0)

    with pytest.raises(GymError, match="Did you mean `errand`"):
        Env("erand", YARD)
    with pytest.raises(GymError, match="cannot run `/no/such/program`"):
        Env("errand", program="/no/such/program")
    with pytest.raises(GymError, match="--worlds"):
        VectorEnv("errand", 0, YARD)
    with pytest.raises(GymError, match="`setup` was refused"):
        Env("unaffordable", YARD).reset()


def test_a_bad_line_gets_an_error_and_changes_nothing() -> None:
    cases = [
        ('[{"reset": 1}, {"reset": 2}]', None),
        ("step", "expected a list"),
        ('[{"step": -1}, null]', "invalid value"),
        ('[{"step": 0}]', "each of 2 worlds, not 1"),
        ('[{"step": 0}, {"step": 6}]', "actions are 0 to 5, not 6"),
        ("[" * 100_000, "over the limit of 65536 bytes"),
        ('[{"step": 0}, null]', None),
    ]
    command = [PROGRAM, "gym", str(YARD), "--task", "errand", "--worlds", "2"]
    lines = "".join(line + "\n" for line, _ in cases)
    output = subprocess.check_output(command, input=lines, text=True)
    _, *replies = map(json.loads, output.splitlines())
    for (_, complaint), reply in zip(cases, replies, strict=True):
        assert complaint in reply["error"] if complaint else "results" in reply
    stepped, left = replies[-1]["results"]
    assert (stepped["ticks"], left) == (3, None)


def test_the_benchmark_counts_its_work() -> None:
    command = [
        PROGRAM,
        "gym",
        str(YARD),
        "--task=errand",
        "--worlds=2",
        "--benchmark=6",
    ]
    report = json.loads(subprocess.check_output(command))
    assert report["steps"] == 12
    assert report["resets"] >= 4
    assert 12 <= report["ticks"] <= 36
