"""A player in Python: it chops the nearest trees until it has some logs.

python3 examples/agent.py 127.0.0.1 [PATH_OF_TICKREALM]
"""

import json
import subprocess
import sys
from typing import Any

WANTED = 2
MOST_VIEWS = 1000
VIEWS_BETWEEN_CLICKS = 10


def first_offer(view: dict[str, Any], label: str) -> Any:
    offers = (offer for entity in view["entities"] for offer in entity["offers"])
    return next((offer for offer in offers if offer["label"].startswith(label)), None)


def play(address: str, program: str = "tickrealm") -> int:
    command = [program, "agent", address, "--name", "Chopper"]
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, encoding="utf-8") as game:
        assert game.stdin and game.stdout
        events = map(json.loads, game.stdout)
        views = (event for event in events if event["type"] == "view")
        for number, view in zip(range(MOST_VIEWS), views):
            logs = sum(it["count"] for it in view["inventory"] if it["item"] == "logs")
            if logs >= WANTED:
                print(f"Chopped {logs} logs by tick {view['tick']}.")
                return 0
            chop = first_offer(view, "Chop")
            if chop and number % VIEWS_BETWEEN_CLICKS == 0:
                print(json.dumps(chop), file=game.stdin, flush=True)
    print("No logs.", file=sys.stderr)
    return 1


if __name__ == "__main__":
    sys.exit(play(*sys.argv[1:3]) if len(sys.argv) > 1 else __doc__)
