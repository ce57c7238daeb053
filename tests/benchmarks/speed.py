"""symdb beside its peers, in one run and in CPU time. `make bench` runs it.

python tests/benchmarks/speed.py --crosshair PYTHON [--bugs FOLDER] [--minepump FOLDER]
"""

import argparse
import itertools
import json
import re
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

REPEATS = 3
SYMDB = str(Path(sys.executable).with_name("symdb"))
SORTS = {
    "insertion": """
    for i in range(1, len(items)):
        j = i
        while j > 0 and items[j - 1] > items[j]:
            items[j - 1], items[j] = items[j], items[j - 1]
            j -= 1
""",
    "selection": """
    for i in range(len(items)):
        least = i
        for j in range(i + 1, len(items)):
            if items[j] < items[least]:
                least = j
        items[i], items[least] = items[least], items[i]
""",
    "bubble": """
    for end in range(len(items) - 1, 0, -1):
        for j in range(end):
            if items[j] > items[j + 1]:
                items[j], items[j + 1] = items[j + 1], items[j]
""",
    "quick": """
    def quick(xs):
        if len(xs) < 2:
            return xs
        pivot, *rest = xs
        return quick([x for x in rest if x < pivot]) + [pivot] + quick([x for x in rest if x >= pivot])
    items = quick(items)
""",
}
SMALL = "def small(a: int, b: int) -> int:\n    total = a + b\n    return total * 2\n"


def branches(count, step="total += 1"):
    tests = "".join(f"    if x{i} > {i}:\n        {step}\n" for i in range(count))
    parameters = ", ".join(f"x{i}: int" for i in range(count))
    return f"def branches({parameters}) -> int:\n    total = 0\n{tests}    return total\n"


def sort(body, count):
    names = [f"x{i}" for i in range(count)]
    parameters = ", ".join(f"{name}: int" for name in names)
    return f"def sort({parameters}) -> list[int]:\n    items = [{', '.join(names)}]{body}    return items\n"


def output(*command):
    return json.loads(
        subprocess.run([*map(str, command)], capture_output=True, text=True, check=False).stdout
    )


def symdb(target, seconds=120):
    return output(SYMDB, "check", target, "--json", "--timeout", seconds)["results"][0]


def median_run(measure):
    return sorted((measure() for _ in range(REPEATS)), key=lambda result: result["cpu_seconds"])[REPEATS // 2]


def row(work, ours, peer, ratio):
    print(f"| {work} | {ours} | {peer} | {ratio} |", flush=True)


def throughput(crosshair, file, work, name, source):
    """Both tools prove the function, so the ratio is that of their times."""
    file.write_text(source)
    ours = median_run(lambda: symdb(f"{file}::{name}"))
    theirs = median_run(lambda: crosshair(file, name, 120))
    assert (ours["verdict"], theirs["verdict"]) == ("verified", "verified"), (ours, theirs)
    times = [result["cpu_seconds"] for result in (ours, theirs)]
    row(
        f"{work}, {ours['paths']:,} paths",
        f"{ours['paths'] / times[0]:,.0f} paths/s",
        f"CrossHair {theirs['paths'] / times[1]:,.0f} paths/s",
        f"{times[1] / times[0]:.1f} times as fast",
    )


def bugs(crosshair, folder):
    pairs = [
        (symdb(f"{file}::{name}", 5), crosshair(file, name, 5))
        for file in sorted(folder.glob("*.py"))
        for name in re.findall(r"^def (bug_\w+)", file.read_text(), re.MULTILINE)
    ]
    found = [sum(pair[side]["verdict"] == "failed" for pair in pairs) for side in (0, 1)]
    row(f"bugs found in 5 s each, of {len(pairs)}", found[0], f"CrossHair {found[1]}", "")
    both = [pair for pair in pairs if pair[0]["verdict"] == pair[1]["verdict"] == "failed"]
    ours, theirs = (sum(pair[side]["cpu_seconds"] for pair in both) for side in (0, 1))
    row(
        f"the {len(both)} bugs that both find",
        f"{ours:.2f} s",
        f"CrossHair {theirs:.2f} s",
        f"{theirs / ours:.1f} times as fast",
    )


def minepump(folder):
    safe = [
        path
        for path in sorted(folder.glob("*.yml"))
        if re.search(r"expected_verdict:\s*true", path.read_text())
    ]
    results = [symdb(path.with_suffix(".oox")) for path in safe]
    assert all(result["verdict"] == "verified" for result in results), results
    times = [result["cpu_seconds"] for result in results]
    row(f"the {len(safe)} safe MinePump tasks", f"{min(times):.1f} to {max(times):.1f} s each", "", "")


def start_to_exit(file):
    file.write_text(SMALL)
    walls, before = [], sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    for _ in range(9):
        start = time.perf_counter()
        assert symdb(f"{file}::small")["verdict"] == "verified"
        walls.append(time.perf_counter() - start)
    cpu = (sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before) / len(walls)
    row(
        "`symdb check` on three lines, start to exit",
        f"{statistics.median(walls):.2f} s wall, {cpu:.2f} s CPU",
        "",
        "",
    )


def two_cores(file):
    """By the clock, since the point is to use more CPU time at once."""
    file.write_text(branches(16, "total = [total]"))  # Sides that only count would be merged into one path.

    def wall(jobs):
        start = time.perf_counter()
        result = output(
            SYMDB, "check", f"{file}::branches", "--json", "--timeout", 120, "--max-runs", 0, "--jobs", jobs
        )
        assert result["results"][0]["paths"] == 2**16, result
        return time.perf_counter() - start

    one, two = (statistics.median(wall(jobs) for _ in range(REPEATS)) for jobs in (1, 2))
    row(
        "65,536 paths with `--jobs 2`",
        f"{two:.1f} s wall",
        f"one job {one:.1f} s",
        f"{one / two:.2f} times as fast",
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--crosshair", required=True, help="a Python that has crosshair-tool")
    parser.add_argument("--bugs", type=Path, help="a folder of modules with bug_* functions")
    parser.add_argument("--minepump", type=Path, help="Jip's MinePump folder")
    arguments = parser.parse_args()

    def crosshair(*args):
        return output(arguments.crosshair, Path(__file__).with_name("crosshair_driver.py"), *args)

    print("| Work | symdb | Peer | Ratio |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "work.py")
        throughput(crosshair, file, "10 independent branches", "branches", branches(10))
        for (kind, body), count in itertools.product(SORTS.items(), (5, 6)):
            throughput(crosshair, file, f"{kind} sort of {count} ints", "sort", sort(body, count))
        if arguments.bugs:
            bugs(crosshair, arguments.bugs)
        if arguments.minepump:
            minepump(arguments.minepump)
        start_to_exit(file)
        two_cores(file)


if __name__ == "__main__":
    main()
