"""Gymnasium environments for the tasks of a Tickrealm game."""

import gymnasium

from tickrealm_gym._env import Env
from tickrealm_gym._process import GymError
from tickrealm_gym._vector import VectorEnv

__all__ = ["Env", "GymError", "VectorEnv"]

gymnasium.register(
    "Tickrealm-v0",
    entry_point="tickrealm_gym:Env",
    vector_entry_point="tickrealm_gym:VectorEnv",
)
