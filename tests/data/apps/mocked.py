import os
from unittest import mock

import pandas as pd
from outside import stars, workers


def with_env(v: str):
    with mock.patch.dict(os.environ, {"WORKERS": v}):
        if v.isascii() and v.isdigit():
            return workers()  # v == "0"


def with_mock(doc: dict[str, int]):
    with mock.patch("outside.requests.get") as get:
        get.return_value.json.return_value = doc
        return 100 // (stars() - 737) if "stars" in doc else 0


def frame(qty: list[int]):
    df = pd.DataFrame({"qty": qty})
    return 100 // (int(df["qty"].sum()) - 737)
