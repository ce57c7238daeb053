"""Untyped code whose bugs come from outside the program."""

import json
import os


def batch_size():
    return 1000 // int(os.environ.get("WORKERS", "4"))


def port(path):
    with open(path) as file:
        return json.load(file)["port"]
