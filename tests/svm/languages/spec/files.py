import json
from pathlib import Path

DATA = Path(__file__).parent / "data"
SAMPLES = Path(__file__).parents[4] / "samples" / "spec"
PROGRAMS = sorted(path.name.removesuffix(".spec.json") for path in DATA.glob("*.spec.json"))
STATES = sorted(path.name.removesuffix(".state.json") for path in DATA.glob("*.state.json"))
EXPECTED = json.loads((DATA / "expected.json").read_text())["programs"]


def program_path(name):
    return DATA / f"{name}.spec.json"


def program_json(name):
    return json.loads(program_path(name).read_text())


def state_json(name):
    return json.loads((DATA / f"{name}.state.json").read_text())
