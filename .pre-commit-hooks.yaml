- id: symdb
  name: symdb
  description: Look for inputs that make the functions of the staged files fail.
  # pre-commit activates the hook's own environment, which would hide the project's .venv and its packages.
  entry: env -u VIRTUAL_ENV symdb check --force-exclude --allow-empty
  language: python
  files: '\.(py|sol|oox|spec\.json)$'
  # One process sees all the files, so that a cause is reported once.
  require_serial: true
