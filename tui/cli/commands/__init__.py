"""The commands. Each is a module of its name with a click command called `command`."""

COMMANDS = {
    "debug": "Step through every path of a function, or open saved states.",
    "check": "Find a failing input for each function, or verify it.",
    "diff": "Find inputs on which two versions of a function differ.",
    "record": "Run the tests, and learn types and example calls from them.",
    "paths": "List every path of a function.",
    "reach": "Find inputs that get to a line.",
    "ranges": "Give the bounds of each variable, path by path.",
    "tests": "Write a pytest module from a function's paths.",
    "replay": "Run saved states against today's program.",
    "construct": "Find calls that build a state's objects.",
    "show": "Print a state file, and run nothing.",
    "completion": "Print the script that completes commands in a shell.",
}
FOR_THE_PLUGIN = "for_pytest"
"""A command that is not listed, since only `pytest --symdb` runs it."""
COMPLETE_VARIABLE = "_SYMDB_COMPLETE"
