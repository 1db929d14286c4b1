"""Runs the first release, this tree and the peers in turn, and prints how they compare.

Start it with scripts/bench, which prepares the release.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

PLAYERS = 2000
ADDED_PLAYERS = 3000
Report = dict[str, Any]
Round = dict[str, Report]


@dataclass(frozen=True)
class Row:
    """A ratio of two figures that one round measured."""

    key: str
    unit: str
    figure: Callable[[Report], float]
    above: str
    below: str
    target: str


def field(name: str) -> Callable[[Report], float]:
    return lambda report: float(report[name])


CPU = field("cpu_ms")
TARGETS = [
    Row("tick_speedup", "ms", CPU, "release tick", "tick", ">= 2"),
    Row("server_cpu_speedup", "ms", CPU, "release serve", "serve", ">= 2"),
    Row("over_floor", "ms", CPU, "serve", "floor", "<= 3"),
    Row(
        "memory_ratio",
        "KiB",
        field("kib_per_player"),
        "serve",
        "release serve",
        "<= 0.6",
    ),
    Row("growth_10x", "ms", CPU, "tenfold", "tick", "<= 12"),
    Row("crowd_speedup", "ms", CPU, "release crowd", "crowd", ">= 1.5"),
    Row("replicon_speedup", "ms", CPU, "replicon", "replication", ">= 100"),
    Row("mix_speedup", "ms", CPU, "release tick", "mix", ""),
]
SAME_WORK = [
    Row("actions in a tick", "", field("actions"), "tick", "release tick", ""),
    Row("messages in a tick", "", field("messages"), "tick", "release tick", ""),
    Row("entities in a view", "", field("in_view"), "tick", "release tick", ""),
    Row(
        "ticks to a bot's action",
        "",
        field("ticks_per_action"),
        "serve",
        "release serve",
        "",
    ),
    Row(
        "bytes to a bot a second",
        "",
        field("sent_bytes_per_bot_second"),
        "serve",
        "release serve",
        "",
    ),
]


def build(tree: Path, benches: list[str]) -> dict[str, str]:
    """Returns the path of each benchmark's program."""
    command = ["cargo", "bench", "--no-run", "--package", "tickrealm_bench"]
    command += [
        "--message-format=json-render-diagnostics",
        *(f"--bench={it}" for it in benches),
    ]
    # The two trees have crates of the same names, so each needs its own build folder.
    env = {
        name: value for name, value in os.environ.items() if name != "CARGO_TARGET_DIR"
    }
    output = subprocess.run(
        command, cwd=tree, env=env, stdout=subprocess.PIPE, check=True
    ).stdout
    messages = map(json.loads, output.splitlines())
    return {
        it["target"]["name"]: it["executable"]
        for it in messages
        if it.get("executable")
    }


def run(program: str, *arguments: str) -> Report:
    done = subprocess.run(
        [program, *arguments], capture_output=True, text=True, check=False
    )
    if done.returncode != 0:
        sys.exit(f"{program} {' '.join(arguments)} failed:\n{done.stderr}")
    report: Report = json.loads(done.stdout.splitlines()[-1])
    return report


def play_round(
    release: dict[str, str], now: dict[str, str], seconds: int, number: int
) -> Round:
    reports: Round = {}

    def note(name: str, program: str, *arguments: str) -> None:
        reports[name] = run(program, *arguments)
        print(
            f"{number + 1} {name}: {json.dumps(reports[name])}",
            file=sys.stderr,
            flush=True,
        )

    def both(name: str, bench: str, *arguments: str) -> None:
        sides = [(f"release {name}", release), (name, now)]
        for side, programs in reversed(sides) if number % 2 else sides:
            note(side, programs[bench], *arguments)

    both("tick", "tick")
    note("mix", now["tick"], "mix")
    note("tenfold", now["tick"], f"players={10 * PLAYERS}")
    both("crowd", "tick", "crowd")
    scene = ["spread", "as-released", f"mobs={4 * PLAYERS}", f"seconds={seconds}"]
    both("serve", "sockets", *scene, f"bots={PLAYERS}")
    both("fuller", "sockets", *scene, f"bots={PLAYERS + ADDED_PLAYERS}")
    for side in ["release ", ""]:
        added_mib = reports[side + "fuller"]["mib"] - reports[side + "serve"]["mib"]
        reports[side + "serve"]["kib_per_player"] = added_mib * 1024 / ADDED_PLAYERS
    traffic = [
        f"{name}={count:.0f}" for name, count in reports["serve"]["in_a_tick"].items()
    ]
    note(
        "floor", now["floor"], f"sockets={PLAYERS}", f"seconds={seconds // 3}", *traffic
    )
    note("replication", now["replication"])
    reports["replicon"] = {"cpu_ms": reports["replication"]["replicon_ms"]}
    reports["replication"]["cpu_ms"] = reports["replication"]["ours_ms"]
    return reports


def print_table(rows: list[Row], rounds: list[Round]) -> dict[str, float]:
    """Prints each median ratio with the figures of its round, and returns the ratios."""
    medians = {}
    print(f"{'':24}{'ratio':>8}{'least':>8}{'most':>8}  {'target':15}of")
    for row in rows:
        above, below = (
            [row.figure(it[side]) for it in rounds] for side in (row.above, row.below)
        )
        ratios = [one / other for one, other in zip(above, below, strict=True)]
        ratio = medians[row.key] = round(statistics.median(ratios), 3)
        middle = ratios.index(statistics.median_low(ratios))
        sign, _, bound = row.target.partition(" ")
        is_missed = sign and (
            ratio < float(bound) if sign == ">=" else ratio > float(bound)
        )
        print(
            f"{row.key:24}{ratio:8.2f}{min(ratios):8.2f}{max(ratios):8.2f}  "
            f"{row.target + (' MISSED' if is_missed else ''):15}"
            f"{row.above} {above[middle]:.2f} / "
            f"{row.below} {below[middle]:.2f} {row.unit}"
        )
    print()
    return medians


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/bench", description=__doc__)
    parser.add_argument("--release", type=Path, required=True, help=argparse.SUPPRESS)
    parser.add_argument(
        "--rounds", type=int, default=3, help="how often to run each (default 3)"
    )
    parser.add_argument(
        "--seconds", type=int, default=60, help="how long bots play (default 60)"
    )
    options = parser.parse_args()
    if options.rounds < 1 or options.seconds < 15:
        parser.error("it takes at least 1 round of 15 seconds")
    release = build(options.release, ["tick", "sockets"])
    now = build(Path.cwd(), ["tick", "sockets", "floor", "replication"])
    rounds = [
        play_round(release, now, options.seconds, it) for it in range(options.rounds)
    ]
    print_table(SAME_WORK, rounds)
    print(json.dumps(print_table(TARGETS, rounds)))


if __name__ == "__main__":
    main()
