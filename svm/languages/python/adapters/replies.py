"""What the adapters of HTTP clients share. Its text goes into witnesses with theirs."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from svm.languages.python.host.outside_world import Outside

ASSUMPTION = (
    "each request is valid, holds plain data, and has an address that starts with http:// or https://;"
    " no header, password or address has a character that the client refuses, such as a newline;"
    " its connection is refused, or it times out before any answer, or it gets a status from 200 to 599 with"
    " any headers, none of them twice, and any text that arrives whole, uncompressed and declared as UTF-8,"
    " whatever came before; there is no other error, no redirect and no cookie;"
    " no variable names a proxy or a certificate"
)


class Reply:
    """One HTTP response. It also serves as its own headers, whose names may be in any case."""

    def __init__(self, outside: Outside, failures: dict[str, Callable[[], BaseException]]) -> None:
        self.outside, self.name = outside, outside.turn("response")
        request = self.name.replace("response", "request")
        for phrase, error in failures.items():
            if outside.answer(f"{request} {phrase}", bool):
                outside.throw(error())
        self.status: int = outside.answer(f"{self.name}'s status", range(200, 600), 200)

    @staticmethod
    def is_connecting(outside: Outside) -> bool:
        """Of a request that times out."""
        return bool(outside.answer(f"{outside.turn('timeout')} comes while connecting", bool))

    def text(self) -> Any:
        return self.outside.answer(f"{self.name}'s text", self.outside.TEXT)

    def detail(self, name: str) -> Any:
        """A text that a program seldom does more with than log."""
        self.outside.doubt(f"the response's {name} was made up")
        return self.outside.answer(f"{self.name}'s {name}", self.outside.TEXT, "")

    def get(self, name: str, default: Any = None) -> Any:
        if not isinstance(name, str) or not name.isascii():
            self.outside.beyond("a header's name that is no ASCII text")
        if not self.outside.answer(f"{self.name} has the header {{}}", bool, about=name.lower()):
            return default
        return self.outside.answer(f"{self.name}'s header {{}}", self.outside.TEXT, about=name.lower())

    def __contains__(self, name: str) -> bool:
        return self.get(name) is not None

    def __getitem__(self, name: str) -> Any:
        if name not in self:
            raise KeyError(name.lower())
        return self.get(name)

    def __getattr__(self, name: str) -> Any:
        self.outside.decline("listing a response's headers")


class Sent:
    """The request that a response or an error refers to. One whose address is plainly wrong is not sent."""

    def __init__(
        self, outside: Outside, method: str, url: Any, options: dict[str, Any], may_be_relative: bool = False
    ) -> None:
        self.outside, self.method, self.url = outside, method.upper(), url
        parts = ("params", "data", "json", "content", "headers", "cookies", "files", "auth")
        sent = {name: options[name] for name in parts if options.get(name) is not None}
        outside.tell(f"sends {outside.turn('request')}:", (self.method, url, sent))
        settings = ("allow_redirects", "follow_redirects", "verify", "cert", "proxies", "proxy")
        others = {name: options[name] for name in settings if options.get(name) is not None}
        outside.suspect(f"sends {outside.turn('request with options')}:", others)
        self.check_authentication(outside, options.get("auth"))
        is_text = isinstance(sent.get("content", ""), str | bytes)
        if "files" in sent or not is_text or not isinstance(sent.get("data", ""), str | bytes | dict):
            outside.beyond("a request that reads a collection, a file or an iterator", True)
        is_plain = isinstance(url, str) and isinstance(sent.get("params", ""), str | bytes | dict)
        if not is_plain or any(type(each) is not bool for each in others.values()):
            outside.beyond("a request with such an address, parameters, certificate or proxy", True)
        self.check_timeout(outside, options.get("timeout"))
        self.check_contents(outside, sent)
        if isinstance(url, str) and not may_be_relative:
            is_whole = url.startswith(("http://", "https://")) and len(url) > len("https://")
            if not is_whole and outside.is_known(url):
                outside.decline("a request with such an address")
            outside.assume(is_whole)

    @staticmethod
    def check_timeout(outside: Outside, timeout: Any) -> None:
        for each in timeout if type(timeout) is tuple and len(timeout) == 2 else [timeout]:
            is_ready_made = each is None or type(each).__module__.startswith(("httpx", "urllib3."))
            is_number = type(each) in (int, float) and outside.is_known(each)
            if not is_ready_made and not (is_number and 0 < each < 10**6):
                outside.beyond("a timeout that may be out of range", True)

    @staticmethod
    def check_contents(outside: Outside, sent: dict[str, Any]) -> None:
        """The client refuses a header that is no text, and what JSON cannot hold."""
        headers = sent.get("headers")
        values = headers.values() if type(headers) is dict and outside.is_known(len(headers)) else ()
        if not all(isinstance(each, str | bytes) for each in values):
            outside.beyond("a header that is no text", True)
        are_unknown = type(headers) is dict and not outside.is_known(len(headers))
        if "cookies" in sent or are_unknown or isinstance(headers, str | bytes):
            outside.beyond("a request with cookies, or with such headers,", True)
        parts: list[Any] = [sent.get("json")]
        for count, part in enumerate(parts):
            if count == 100:
                outside.beyond("JSON of this size", True)
                break
            if type(part) in (dict, list, tuple):
                for item in part:
                    if type(part) is dict and not isinstance(item, str | int | None):
                        outside.beyond("JSON with a key that is no text", True)
                    parts.append(part[item] if type(part) is dict else item)
                    if not outside.is_known(len(part)):
                        break  # The items of an input have one type, so the first stands for all.
            elif not isinstance(part, str | int | None) and not (type(part) is float and abs(part) < 1e308):
                outside.beyond("JSON with a part that may not be plain data", True)

    @staticmethod
    def check_authentication(outside: Outside, auth: Any) -> None:
        is_ready_made = type(auth).__name__ in ("NoneType", "BasicAuth", "HTTPBasicAuth")
        if type(auth) is tuple:
            is_ready_made = len(auth) == 2 and all(isinstance(each, str | bytes) for each in auth)
        if not is_ready_made or not type(auth).__module__.startswith(("builtins", "requests.", "httpx")):
            outside.beyond("a request with such an authentication", True)

    def __getattr__(self, name: str) -> Any:
        self.outside.decline("this part of a request")
