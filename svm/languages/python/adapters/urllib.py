"""The standard library's HTTP client."""

from __future__ import annotations

from typing import Any, Self

from svm.languages.python.adapters.replies import ASSUMPTION, Reply, Sent
from svm.languages.python.host.adapting import Adapter
from svm.languages.python.host.outside_world import Outside


def _stand_ins(outside: Outside) -> None:
    import http.client
    import operator
    import socket
    import urllib.error
    import urllib.request

    @outside.core("a response's headers", http.client.HTTPMessage, "get", plausible="get_content_charset")
    class Headers(Reply):
        def __getitem__(self, name: str) -> Any:
            return self.get(name)

        def get_content_charset(self, failobj: Any = None) -> Any:
            return "utf-8" if outside.answer(f"{self.name} names its charset", bool) else failobj

    @outside.core(
        "a response",
        http.client.HTTPResponse,
        "read close status code getcode headers info getheader url geturl reason",
    )
    class Response:
        __class__: Any = http.client.HTTPResponse

        def __init__(self, sent: Sent, may_be_late: bool) -> None:
            refusal, late = ConnectionRefusedError(111, "Connection refused"), TimeoutError("timed out")
            failures: dict[str, Any] = {"cannot connect": lambda: urllib.error.URLError(refusal)}
            if may_be_late:
                failures["times out"] = lambda: (
                    urllib.error.URLError(late) if Reply.is_connecting(outside) else late
                )
            self.asked = sent.url
            self.headers = Headers(outside, failures)
            self.status = self.code = self.headers.status
            self.unread: bytes | None = None
            self.was_closed = False

        def read(self, size: int | None = None) -> Any:
            data = self.headers.text().encode() if self.unread is None else self.unread
            if size is not None and operator.index(size) < -1:
                outside.beyond("reading with a negative size")
            is_whole = size is None or size < 0
            self.unread = b"" if is_whole else data[size:]
            return data if is_whole else data[:size]

        def getcode(self) -> int:
            return self.status

        def geturl(self) -> Any:
            return self.url

        def info(self) -> Headers:
            return self.headers

        def getheader(self, name: str, default: Any = None) -> Any:
            if not isinstance(default, str | None):
                outside.beyond("a header's default that is no text", True)
            return self.headers.get(name, default)

        def __enter__(self) -> Self:
            if self.was_closed:
                raise ValueError("I/O operation on closed file.")
            return self

        def close(self) -> None:
            self.unread, self.was_closed = b"", True

        def __exit__(self, *error: object) -> None:
            self.close()

        def __getattr__(self, name: str) -> Any:
            if name not in ("url", "reason"):
                outside.decline("this part of a response")
            return self.headers.detail(name)

    @outside.core(
        "an HTTPError",
        urllib.error.HTTPError,
        "code status headers read close",
        plausible="reason msg url filename hdrs fp",
        inner={"urllib": "hdrs"},
    )
    class Refusal(urllib.error.HTTPError):
        def __init__(self, response: Response) -> None:
            self.code, self.msg, self.filename = response.status, "", response.asked
            self.hdrs, self.fp = response.headers, response  # type: ignore[assignment]
            self.read, self.close, self.url = response.read, response.close, response.asked  # type: ignore[method-assign,assignment]

    Refusal.__name__ = Refusal.__qualname__ = "HTTPError"

    usual_timeout = outside.on_host(socket.getdefaulttimeout)

    @outside.stands_in(urllib.request, "urlopen")
    def open_url(url: Any, data: Any = None, timeout: Any = None, **options: Any) -> Response:
        if urllib.request._opener is not None or not isinstance(url, str):  # type: ignore[attr-defined]
            outside.beyond("an opener or a `Request`", True)
        parts = {"data": getattr(url, "data", None) if data is None else data}
        if not isinstance(parts["data"], bytes | None):
            outside.beyond("a body that is not bytes")
        parts["headers"] = getattr(url, "headers", None) or None
        method = getattr(url, "method", None) or ("GET" if parts["data"] is None else "POST")
        timeout = parts["timeout"] = usual_timeout() if timeout is None else timeout
        if type(timeout) is tuple:
            outside.beyond("a pair of timeouts")
        response = Response(
            Sent(outside, method, getattr(url, "full_url", url), parts), may_be_late=timeout is not None
        )
        if response.status >= 300:
            refusal: Any = Refusal(response)
            if outside.is_real:
                refusal.__class__ = urllib.error.HTTPError
            outside.throw(refusal)
        return response


ADAPTER = Adapter(stand_ins=_stand_ins, tells_effects=True, uses=(Reply, Sent), assumption=ASSUMPTION)
