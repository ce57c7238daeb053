"""Libraries that only compute, mostly in C. Interpreting their Python would soon lead there."""

from svm.languages.python.host.adapting import Adapter

ADAPTER = Adapter(runs_for_real=("argon2", "numpy", "pandas", "scipy", "sklearn", "polars", "pyarrow", "PIL"))
