"""Web frameworks whose views answer by raising."""

from svm.languages.python.host.adapting import Adapter

ADAPTER = Adapter(usual=("starlette.exceptions.HTTPException", "werkzeug.exceptions.HTTPException"))
