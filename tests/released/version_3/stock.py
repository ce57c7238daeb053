import json
import os
import urllib.request


class Shelf:
    def __init__(self, source):
        self.size = source()

    def share(self, goods):
        return goods // self.size


def workers():
    return 100 // int(os.environ.get("WORKERS", "4"))


def weeks(path):
    with open(path) as file:
        return 100 // json.load(file).get("per_week", 1)


def status(order):
    with urllib.request.urlopen("https://service.invalid/") as response:
        return order.total // (response.status - 204)
