"""A Gomocup engine for the tests: `mock_engine.py FOLDER [FAULT]`.

It plays the first empty point and logs its input. Only the first process to play commits the fault.
Like Gomocup's template, it clears its board on RESTART alone.
"""

import os
import subprocess
import sys
import time
from pathlib import Path

folder = Path(sys.argv[1])
has_played = (folder / "log").exists() and "START" in (folder / "log").read_text()
fault = sys.argv[2] if sys.argv[2:] and not has_played else ""
pids = [os.getpid()]
if fault in ("hang", "crash", "linger"):  # a child that keeps the pipes open
    pids.append(subprocess.Popen([sys.executable, "-c", "import time; time.sleep(100)"]).pid)
with (folder / "pids").open("a") as file:
    print(*pids, file=file)


def say(text):
    sys.stdout.write(text + "\r")
    sys.stdout.flush()


def move():
    free = next(p for y in range(22) for x in range(width) if (p := f"{x},{y}") not in stones)
    if fault == "crash":
        sys.exit("out of cheese")
    if fault == "hang":
        time.sleep(100)
    while fault in ("flood", "endless_line"):
        sys.stdout.write("MESSAGE " + "x" * 999 + "\n" * (fault == "flood"))
    while fault == "chatter":
        say("DEBUG still thinking")
        time.sleep(0.005)
    wrong = {"taken": "4,4", "off": f"{width},0", "garbage": "\x1b[2J", "error": "ERROR no"}
    say("MESSAGE depth 1")
    say(
        wrong.get(fault) or {"suggest": f"SUGGEST {free}", "twice": f"{free}\r8,8"}.get(fault, free)
    )
    stones.add(free)


stones, width = set(), 0
for line in sys.stdin:
    with (folder / "log").open("a") as file:
        file.write(line)
    command, _, argument = line.strip().partition(" ")
    if command in ("START", "RECTSTART"):
        width = int(argument.split(",")[0])
        if fault == "stillborn":
            sys.exit("no weights")
        while fault == "loading":
            say("MESSAGE loading")
            time.sleep(0.005)
        if fault != "mute":
            say("ERROR only 15" if fault == "refuse" else "A banner\rok")
    elif command == "RESTART":
        if fault == "one_game":
            break
        if fault == "no_restart":
            say("UNKNOWN command")
        else:
            stones = set()
            say("OK")
    elif command.count(",") == 2:
        if (point := command.rpartition(",")[0]) in stones:
            say(f"ERROR my move [{point}]")
        stones.add(point)
    elif command in ("BEGIN", "TURN", "DONE"):
        stones.add(argument)
        move()
    elif command == "PLAY":
        say(argument)
    elif command == "END" and fault != "linger":
        break
if fault == "linger":
    time.sleep(100)
