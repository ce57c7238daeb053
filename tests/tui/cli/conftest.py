import pytest

from svm import api
from tests.tui.cli.running import SAMPLES, write


@pytest.fixture(scope="session", autouse=True)
def languages_loaded():
    """Workers are forks of this process, so none of them has to import a language again."""
    for target in ("python/checkout.py::points_rate", "oox/bank.oox"):
        api.paths(api.load(f"{SAMPLES}/{target}"))


@pytest.fixture
def project(tmp_path, monkeypatch):
    """The working folder, with `shop.py` in it."""
    monkeypatch.chdir(tmp_path)
    write(
        "shop.py",
        """
        def share(total: int, people: int) -> int:
            if total < 0:
                raise ValueError("negative")
            return total // people


        def clamp(x: int) -> int:
            if x > 9:
                return 9
            return x


        def untyped(thing):
            return thing
        """,
    )
    return tmp_path
