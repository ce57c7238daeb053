from tests.tui.cli.conftest import languages_loaded, project  # noqa: F401 (fixtures)
