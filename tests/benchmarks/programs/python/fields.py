"""Records with many fields."""


def safe_version(text: str) -> int:
    parts = text.split(".")
    if len(parts) != 3 or not all(part.isascii() and part.isdigit() for part in parts):
        raise ValueError(f"not a version: {text!r}")
    major, minor, patch = map(int, parts)
    assert major >= 0
    return major * 10000 + minor * 100 + patch


def safe_basename(path: str) -> str:
    name = path.split("/")[-1]
    assert "/" not in name and path.endswith(name)
    return name


def safe_verb(line: str) -> str:
    words = line.split()
    if len(words) != 3:
        raise ValueError("expected three words")
    verb, _, version = words
    return verb[0] + version[-1]


def bug_shell(entry: str) -> str:
    fields = entry.split(":")
    if len(fields) < 7 or not all(fields[:3]):
        return ""
    return fields[6][0]


def bug_log_size(line: str) -> int:
    fields = line.split()
    if len(fields) >= 7 and fields[5] == "200":
        return int(fields[6])
    return 0


def bug_depth(path: str) -> int:
    parts = path.split("/")
    assert len(parts) < 10
    return len(parts)


def bug_column(row: str) -> str:
    cells = row.split(",")
    for index, cell in enumerate(cells):
        assert index < 8 or cell != "x"
    return cells[0]


def bug_pair(text: str) -> str:
    if "x" not in text:
        return ""
    width, height = text.split("x")
    return width + height


def safe_word_lengths(text: str) -> int:
    total = 0
    for word in text.split():
        total += len(word)
    assert total >= 0
    return total


def safe_vowels(text: str) -> int:
    count = 0
    for char in text:
        if char.lower() in "aeiou":
            count += 1
    assert count <= len(text)
    return count
