"""Measures a client's frame with 200 players in view, beside the first release.

Start it with `scripts/bench frames`, which prepares the release.
"""

import argparse
import csv
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO

from compare import CPU, Report, Round, Row, build, field, print_table

BOTS = 200
ROOT = Path.cwd()
WORKSPACE = ROOT / "target/bench/frame"
QUALITIES = ["Low", "High"]
PATIENCE_SECONDS = 900
PACKAGE = """\
[package]
name = "{name}"
edition = "2024"

[[bin]]
name = "{name}"
path = "{root}/bench/frame/src/main.rs"

[dependencies]
bevy = {{ version = "0.19.1", default-features = false }}
mimalloc = "3"
tickrealm = {{ path = "{tree}", default-features = false, features = {features} }}
"""


def build_clients() -> None:
    release = ROOT / "target/bench/frame-release"
    if not release.exists():
        release.mkdir(parents=True)
        subprocess.run(
            f"git archive f78a2a0 | tar -x -C '{release}'", shell=True, check=True
        )
        # One workspace cannot hold two crates of the same name and version.
        manifest = release / "Cargo.toml"
        manifest.write_text(manifest.read_text().replace('0.1.0"', '0.0.1"'))
    for name, tree, features in [
        ("release", release, ["client"]),
        ("now", ROOT, ["client", "physics", "scripting", "sound"]),
    ]:
        (WORKSPACE / name).mkdir(parents=True, exist_ok=True)
        text = PACKAGE.format(
            name=name, root=ROOT, tree=tree, features=json.dumps(features)
        )
        (WORKSPACE / name / "Cargo.toml").write_text(text)
    shutil.copy(ROOT / "bench/frame/workspace.toml", WORKSPACE / "Cargo.toml")
    if not (WORKSPACE / "Cargo.lock").exists():
        shutil.copy(ROOT / "Cargo.lock", WORKSPACE)
    # With frame pointers, a profiler can say where the time goes.
    env = os.environ | {
        "RUSTFLAGS": "-C force-frame-pointers=yes",
        "CARGO_TARGET_DIR": "target",
    }
    subprocess.run(
        ["cargo", "build", "--release", "--workspace"],
        cwd=WORKSPACE,
        env=env,
        check=True,
    )


@contextmanager
def square(program: str, is_release: bool, *options: str) -> Iterator[str]:
    """Runs a server whose bots stroll round the start, and gives its address."""
    with tempfile.TemporaryDirectory() as home, ExitStack() as running:

        def start(command: str, *more: str) -> IO[str]:
            env = {"TICKREALM_BENCH_SQUARE": "1", "TICKREALM_HOME": home}
            process = subprocess.Popen(
                [program, *command.split(), "--db", "save.db", *more],
                cwd=home,
                env=os.environ | env,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                text=True,
            )
            running.enter_context(process)
            running.callback(process.kill)
            assert process.stdout is not None
            return process.stdout

        output = start("serve --plain --listen 127.0.0.1:0", *options)
        address = output.readline().split("//")[1].strip()
        # At this pace they do next to nothing of their own. Today's must also keep out of dungeons.
        bots = f"bots ws://{address} --count {BOTS} --pace 1000 --seconds 3600"
        start(bots if is_release else f"{bots} --only walk")
        yield address


def run_in_window(command: list[str], **env: str) -> Report:
    xvfb = ["xvfb-run", "--auto-servernum", "--server-args=-screen 0 1280x1024x24"]
    done = subprocess.run(
        [*xvfb, *command],
        env=os.environ | env,
        stdout=subprocess.PIPE,
        timeout=PATIENCE_SECONDS,
        check=True,
    )
    report: Report = json.loads(done.stdout.splitlines()[-1])
    return report


def watch(client: Path, address: str, quality: str, frames: int) -> Report:
    command = [str(client), f"ws://{address}", quality]
    report = run_in_window([*command, str(frames)], RUST_LOG="error")
    assert report["players"] == BOTS + 1, (
        f"only {report['players']} players were in view"
    )
    # Counting has a cost of its own, so it gets a run of its own.
    with tempfile.NamedTemporaryFile("r") as counts:
        run_in_window(
            [*command, "30"],
            RUST_LOG="error",
            VK_INSTANCE_LAYERS="VK_LAYER_MESA_overlay",
            VK_LAYER_MESA_OVERLAY_CONFIG=f"output_file={counts.name},no_display=1,fps_sampling_period=0,"
            "draw=1,draw_indexed=1,draw_indirect=1,draw_indexed_indirect=1",
        )
        rows = list(csv.DictReader(counts, skipinitialspace=True))[-30:]
    draws = (
        sum(int(count) for name, count in it.items() if name.startswith("draw"))
        for it in rows
    )
    return report | {"draw_calls": statistics.median(draws)}


def play_round(servers: dict[str, str], frames: int, number: int) -> Round:
    reports: Round = {}
    for side in sorted(servers, reverse=number % 2 == 0):
        with square(servers[side], side == "release") as address:
            for quality in QUALITIES:
                report = watch(
                    WORKSPACE / "target/release" / side, address, quality, frames
                )
                reports[f"{side} {quality}"] = report
                print(number + 1, side, quality, json.dumps(report), file=sys.stderr)
    return reports


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/bench frames", description=__doc__)
    parser.add_argument("--release", type=Path, required=True, help=argparse.SUPPRESS)
    parser.add_argument(
        "--rounds", type=int, default=3, help="how often to run each (default 3)"
    )
    parser.add_argument(
        "--frames", type=int, default=600, help="how many to measure (default 600)"
    )
    parser.add_argument(
        "--web", type=Path, help="measure only this web client, in Chromium"
    )
    options = parser.parse_args()
    if options.rounds < 1 or options.frames < 1:
        parser.error("it takes at least 1 round of 1 frame")
    servers = {"now": build(ROOT, ["sockets"])["sockets"]}
    if options.web:
        with square(
            servers["now"], False, "--web", str(options.web.resolve())
        ) as address:
            script = [
                "node",
                "tests/web/frames.js",
                f"http://{address}/",
                str(options.frames),
            ]
            print(json.dumps(run_in_window(script)))
        return

    servers["release"] = build(options.release, ["sockets"])["sockets"]
    build_clients()
    rounds = [play_round(servers, options.frames, it) for it in range(options.rounds)]
    rows = [
        Row(f"{key}_{it.lower()}", unit, figure, f"release {it}", f"now {it}", target)
        for key, unit, figure, target in [
            ("draw_calls", "", field("draw_calls"), ""),
            ("frame_speedup", "ms", CPU, ">= 2"),
        ]
        for it in QUALITIES
    ]
    print(json.dumps(print_table(rows, rounds)))


if __name__ == "__main__":
    main()
