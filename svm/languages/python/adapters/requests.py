"""The HTTP client `requests`."""

from __future__ import annotations

from typing import Any

from svm.languages.python.adapters.replies import ASSUMPTION, Reply, Sent
from svm.languages.python.host.adapting import Adapter
from svm.languages.python.host.outside_world import Outside


def _stand_ins(outside: Outside) -> None:
    import json

    import requests

    outside.core("a request", object, "method")(Sent)

    def late() -> Any:
        return requests.ConnectTimeout if Reply.is_connecting(outside) else requests.ReadTimeout

    @outside.core("a response's headers", dict, "get")
    class Headers(Reply):
        pass

    @outside.core(
        "a response",
        requests.Response,
        "status_code ok raise_for_status text content json headers url reason request close",
        inner={"requests": "_content _content_consumed _content_consumed="},
    )
    class Response(requests.Response):  # type: ignore[misc]
        _content_consumed = True

        def __init__(self, request: Any, timeout: Any) -> None:
            failures = {"cannot connect": lambda: requests.ConnectionError("cannot connect", request=request)}
            if timeout is not None:
                failures["times out"] = lambda: late()("timed out", request=request)
            self.headers, self.request = Headers(outside, failures), request
            self.status_code = self.headers.status

        def raise_for_status(self) -> None:
            if self.status_code >= 400:
                outside.throw(requests.HTTPError("the status is an error", response=self))

        @property
        def text(self) -> Any:
            return self.headers.text()

        @property
        def _content(self) -> Any:
            return self.text.encode()

        def json(self, **options: Any) -> Any:
            try:
                return json.loads(self.text, **options)
            except json.JSONDecodeError as error:
                outside.throw(requests.JSONDecodeError(error.msg, error.doc, error.pos))

        def close(self) -> None:
            pass

        def __getattr__(self, name: str) -> Any:
            if name in ("url", "reason"):
                return self.headers.detail(name)
            if name in ("cookies", "raw", "connection", "encoding", "elapsed", "history", "_next"):
                outside.decline("this part of a response")
            raise AttributeError(f"'Response' object has no attribute {name!r}")

    @outside.models(requests.api, "request")
    def request(method: str, url: Any, **options: Any) -> Response:
        known = (
            "params data headers cookies files auth timeout allow_redirects proxies stream verify cert json"
        )
        if any(name not in known.split() for name in options):
            outside.decline("a request with such options")
        if options.get("stream"):
            outside.beyond("a response that is streamed", True)
        return Response(Sent(outside, method, url, options), options.get("timeout"))

    def mark_callbacks(session: Any) -> None:
        adapters = session.adapters.values()
        has_own_adapter = any(
            type(each) is not requests.adapters.HTTPAdapter or each.max_retries.total != 0
            for each in adapters
        )
        if (
            has_own_adapter
            or list(session.adapters) != ["https://", "http://"]
            or callable(session.auth)
            or any(session.hooks.values())
        ):
            outside.beyond("a session with hooks, an adapter or an authentication of its own", True)
        if type(session) is not requests.Session or vars(session).keys() & vars(requests.Session).keys():
            outside.beyond("a session with methods of its own", True)

    @outside.stands_in(requests.Session, "request")
    def request_in_session(session: Any, method: str, url: Any, **options: Any) -> Response:
        mark_callbacks(session)
        Sent.check_authentication(outside, session.auth)
        Sent.check_contents(outside, {"headers": dict(session.headers)})
        outside.tell(
            f"makes {outside.turn('call of a session')} with", (session.headers, session.auth, session.params)
        )
        return request(method, url, **options)

    @outside.stands_in(requests.Session, "send")
    def send(session: Any, request: Any, **options: Any) -> Response:
        mark_callbacks(session)
        if any(request.hooks.values()):
            outside.beyond("a request with hooks", True)
        Sent(outside, request.method, request.url, {"data": request.body, "headers": request.headers})
        return Response(request, options.get("timeout"))


ADAPTER = Adapter(
    stand_ins=_stand_ins,
    tells_effects=True,
    uses=(Reply, Sent),
    assumption=ASSUMPTION,
    usual=("requests.exceptions.HTTPError",),
)
