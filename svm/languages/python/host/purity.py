"""Which C functions only compute: they change no argument, read nothing outside and call nobody back."""

from __future__ import annotations

from types import ModuleType
from typing import Any

VALUE_MODULES = frozenset(
    {
        "datetime",
        "decimal",
        "fractions",
        "pathlib",
        "uuid",
        "re",
        "_struct",
        "zoneinfo",
        "_hashlib",
        "_blake2",
        "ipaddress",
        "unicodedata",
    }
)
"""Modules whose objects may be handed to a pure function."""

_PURE_MODULES = frozenset(
    {
        "math",
        "math.integer",
        "cmath",
        "unicodedata",
        "binascii",
        "_struct",
        "zlib",
        "_codecs",
        "_stat",
        "_string",
        "_statistics",
        "_hashlib",
        "_blake2",
        "_md5",
        "_sha1",
        "_sha2",
        "_sha256",
        "_sha512",
        "_sha3",
        "_sre",
    }
)
_PURE_CLASSES = frozenset(
    {
        "int",
        "bool",
        "float",
        "complex",
        "str",
        "bytes",
        "tuple",
        "range",
        "slice",
        "frozenset",
        "NoneType",
        "datetime.date",
        "datetime.time",
        "datetime.datetime",
        "datetime.timedelta",
        "datetime.timezone",
        "decimal.Decimal",
        "re.Pattern",
        "re.Match",
        "_struct.Struct",
        "zoneinfo.ZoneInfo",
        "time.struct_time",
        "_hashlib.HASH",
        "_hashlib.HMAC",
        "_blake2.blake2b",
        "_blake2.blake2s",
        "types.UnionType",
        "types.GenericAlias",
        "UnicodeDecodeError",
        "UnicodeEncodeError",
        "unicodedata.UCD",
    }
)
_PURE_FUNCTIONS = frozenset(
    {
        "abs",
        "ascii",
        "bin",
        "chr",
        "divmod",
        "format",
        "hex",
        "oct",
        "ord",
        "pow",
        "repr",
        "round",
        "posix.fspath",
        "posix._path_normpath",
        "posix._path_splitroot_ex",
        "posix.strerror",
        "posix.getcwd",
        "_thread.get_ident",
        "sys.getdefaultencoding",
        "sys.getfilesystemencoding",
        "sys.getfilesystemencodeerrors",
        "sys.get_int_max_str_digits",
        "sys.intern",
        "_operator._compare_digest",
        "decimal.getcontext",
        "_json.encode_basestring",
        "_json.encode_basestring_ascii",
        "_json.scanstring",
        "time.mktime",
        "_socket.inet_aton",
        "_socket.inet_ntoa",
        "_socket.inet_pton",
        "_socket.inet_ntop",
        "_socket.htons",
        "_socket.htonl",
        "_socket.ntohs",
        "_socket.ntohl",
        "type.__or__",
        "type.__ror__",
        "type.mro",
        "type.__subclasses__",
    }
)
_IMPURE_NAMES = frozenset(
    {
        "now",
        "utcnow",
        "today",
        "update",
        "pack_into",
        "register",
        "unregister",
        "register_error",
        "scanner",
        "compressobj",
        "decompressobj",
        "clear_cache",
        "__init__",
        "__setstate__",
        "__setattr__",
        "__delattr__",
        "pbkdf2_hmac",
        "scrypt",
        "__hash__",
        "__sizeof__",
    }
)
_GROWS_WITH_ARGUMENT = frozenset(
    {
        "factorial",
        "comb",
        "perm",
        "pow",
        "__pow__",
        "__rpow__",
        "__lshift__",
        "__mul__",
        "__rmul__",
        "round",
        "__round__",
        "to_bytes",
        "bytes",
        "center",
        "ljust",
        "rjust",
        "zfill",
        "expandtabs",
    }
)
_MAX_GROWTH = 20_000


def _names(function: Any) -> tuple[str, str]:
    """The module or class that a callable belongs to, and its own name."""
    owner = getattr(function, "__objclass__", None) or getattr(function, "__self__", None)
    name = getattr(function, "__name__", None) or type(function).__name__
    if owner is None or isinstance(owner, ModuleType):
        qualified = getattr(function, "__qualname__", name)
        owner_name = f"{getattr(function, '__module__', None) or 'builtins'}.{qualified}".rpartition(".")[0]
    else:
        cls = owner if isinstance(owner, type) else type(owner)
        owner_name = f"{cls.__module__}.{cls.__qualname__}"
    return owner_name.removeprefix("builtins").lstrip("."), name


def name_of(function: Any) -> str:
    return ".".join(_names(function)).lstrip(".")


def is_pure(function: Any) -> bool:
    owner, name = _names(function)
    if name in _IMPURE_NAMES or hasattr(function, "__code__"):
        return False
    known = owner in _PURE_MODULES or owner in _PURE_CLASSES
    return known or name_of(function) in _PURE_FUNCTIONS or name_of(function) in _PURE_CLASSES


def is_affordable(function: Any, args: list[Any]) -> bool:
    """Whether a call is small enough to make. C code cannot be interrupted while it builds a huge result."""
    owner, name = _names(function)
    if name not in _GROWS_WITH_ARGUMENT or owner.startswith(("float", "complex", "decimal", "datetime")):
        return True
    if "pow" in name and (len(args) == 3 or owner.startswith("math")):
        return True
    sizes = args if owner.startswith("math") or name in ("bytes", "__rpow__") else args[1:]
    return all(abs(size) <= _MAX_GROWTH for size in sizes if isinstance(size, int))
