"""How fast the engine's process answers the screen: `python -m tests.benchmarks.debugger_engine`.

Latency is what a user waits, so it is in wall-clock time; run this on an idle machine. It leaves out drawing.
"""

import os
import random
import tempfile
import time
from pathlib import Path

from svm.debugger import commands
from tui.backend.client import Client

FLAGS = [f"x{index}" for index in range(20)]
PARAMETERS = ", ".join(f"int {flag}" for flag in FLAGS)
BRANCHES = "\n".join(f"if ({flag} > 0) {{ count := count + 1; }};" for flag in FLAGS)
LOOP = "while (count < 5000) {\nif (count >= n) { return; };\ncount := count + 1;\n}"
PROGRAMS = {
    "wide": (PARAMETERS, f"int count := 0;\n{BRANCHES}"),
    "deep": (f"int n, {PARAMETERS}", f"int count := 0;\n{LOOP}\n{BRANCHES}"),
    "hard": (
        "int x, int y, int z",
        "if (x > 0 && y > 0 && z > 0 && x * x * x + y * y * y == z * z * z) {\nassert false;\n};",
    ),
}


def opened(folder, name):
    parameters, body = PROGRAMS[name]
    path = Path(folder, f"{name}.oox")
    path.write_text(f"class Main {{ static void main({parameters}) {{\n{body}\n}} }}\n")
    start = time.perf_counter()
    client = Client()
    assert not client.call(commands.open(str(path))).problem
    print(f"{name}: first view after {time.perf_counter() - start:.2f} s")
    return client


def milliseconds(client, invocation):
    start = time.perf_counter()
    client.call(invocation)
    return 1000 * (time.perf_counter() - start)


def resident_bytes(client):
    return int(Path(f"/proc/{client.process_id}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")


def browse_while_running(folder, name, nodes):
    with opened(folder, name) as client:
        before, start = resident_bytes(client), time.perf_counter()
        client.send(commands.run())
        while client.view.progress.nodes < nodes:
            time.sleep(0.02)
        size, seconds = client.view.progress.nodes, time.perf_counter() - start
        grown = resident_bytes(client) - before
        print(f"  {size:,} nodes in {seconds:.1f} s, {grown / size:,.0f} bytes a node")
        chooser, times = random.Random(0), []
        client.call(commands.move(size))
        for _ in range(100):
            times.append(milliseconds(client, commands.move(chooser.choice([1, -1, 1, -1, 30, -30]))))
            time.sleep(0.03)
        print(f"  a key while running: median {sorted(times)[50]:.0f} ms, 95th {sorted(times)[95]:.0f} ms")
        pause = milliseconds(client, commands.pause())
        print(f"  pause: {pause:.0f} ms, at {client.view.progress.nodes:,} nodes")


def pause_hard_query(folder):
    with opened(folder, "hard") as client:
        times = []
        for delay in (0.3, 0.4, 0.5, 0.6, 0.7):
            client.send(commands.run())
            time.sleep(delay)
            assert not client.idle, "the query is not hard enough"
            times.append(milliseconds(client, commands.pause()))
        print(f"  pause inside a query: at most {max(times):.0f} ms")


def main():
    with tempfile.TemporaryDirectory() as folder:
        os.environ["XDG_STATE_HOME"] = folder
        browse_while_running(folder, "wide", 100_000)
        browse_while_running(folder, "deep", 10_000)  # two nodes a turn, so 5,000 deep
        pause_hard_query(folder)


if __name__ == "__main__":
    main()
