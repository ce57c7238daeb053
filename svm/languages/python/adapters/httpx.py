"""The HTTP client `httpx`."""

from __future__ import annotations

from typing import Any, Self

from svm.languages.python.adapters.replies import ASSUMPTION, Reply, Sent
from svm.languages.python.host.adapting import Adapter
from svm.languages.python.host.outside_world import Outside


def _stand_ins(outside: Outside) -> None:
    import json

    import httpx

    unknown_parts = ("stream", "is_closed", "next_request", "default_encoding", "history", "extensions")
    known_options = (
        "auth params headers cookies verify cert trust_env proxy timeout follow_redirects limits"
        " max_redirects base_url"
    )

    outside.core("a request", object, "method")(Sent)

    def late() -> Any:
        return httpx.ConnectTimeout if Reply.is_connecting(outside) else httpx.ReadTimeout

    @outside.core("a response's headers", dict, "get")
    class Headers(Reply):
        pass

    @outside.core(
        "a response",
        httpx.Response,
        "status_code is_success is_error is_client_error is_server_error raise_for_status"
        " text content json headers request",
        inner={"httpx": "_request"},
    )
    class Response(httpx.Response):  # type: ignore[misc]
        def __init__(self, request: Any) -> None:
            failures = {
                "cannot connect": lambda: httpx.ConnectError("cannot connect", request=request),
                "times out": lambda: late()("timed out", request=request),
            }
            self.headers, self._request = Headers(outside, failures), request
            self.status_code = self.headers.status

        @property
        def url(self) -> Any:
            return httpx.URL(self.request.url)

        @property
        def text(self) -> Any:
            return self.headers.text()

        @property
        def content(self) -> Any:
            return self.text.encode()

        def json(self, **options: Any) -> Any:
            try:
                return json.loads(self.text, **options)
            except json.JSONDecodeError as error:
                outside.throw(error)

        def raise_for_status(self) -> Self:
            if not self.is_success:
                outside.throw(
                    httpx.HTTPStatusError(f"status {self.status_code}", request=self.request, response=self)
                )
            return self

        def __getattr__(self, name: str) -> Any:
            if name.startswith("_") or name in unknown_parts:
                outside.decline("this part of a response")
            raise AttributeError(f"'Response' object has no attribute {name!r}")

    @outside.models(httpx, "request")
    def request(method: str, url: Any, **options: Any) -> Response:
        return Response(Sent(outside, method, url, options))

    @outside.stands_in(httpx.Client, "request")
    def request_of_client(client: Any, method: str, url: Any, **options: Any) -> Response:
        if client._transport is not None and "HTTPTransport" not in type(client._transport).__name__:
            outside.decline("a client with a transport of its own")
        if "was_closed" in vars(client):
            outside.decline("a client that is closed")
        if type(client) not in (httpx.Client, httpx.AsyncClient) or any(client.event_hooks.values()):
            outside.beyond("a client with hooks or methods of its own", True)
        Sent.check_authentication(outside, client.auth)
        client.was_opened = True
        return Response(Sent(outside, method, url, options, may_be_relative=True))

    @outside.stands_in(httpx.AsyncClient, "request")
    async def request_of_async_client(client: Any, method: str, url: Any, **options: Any) -> Response:
        return request_of_client(client, method, url, **options)

    # A real client starts by loading certificates, which the VM cannot do and no answer depends on.
    @outside.models(httpx.Client, "__init__")
    @outside.models(httpx.AsyncClient, "__init__")
    def start(client: Any, **options: Any) -> None:
        if any(name not in known_options.split() for name in options):
            outside.decline("a client with such options")
        outside.beyond("an httpx client", True)
        client._headers, client._transport = httpx.Headers(options.get("headers")), None
        client._auth, client._event_hooks = options.get("auth"), {"request": [], "response": []}

    @outside.models(httpx.Client, "__exit__", "close")
    def close(client: Any, *error: object) -> None:
        client.was_closed = True

    async def given(value: Any) -> Any:
        return value

    @outside.models(httpx.Client, "__enter__")
    def enter(client: Any) -> Any:
        if "was_closed" in vars(client) or "was_opened" in vars(client):
            outside.decline("entering a client that has been used")
        client.was_opened = True
        return client

    outside.models(httpx.AsyncClient, "__aenter__")(lambda client: given(enter(client)))
    outside.models(httpx.AsyncClient, "__aexit__", "aclose")(lambda client, *error: given(close(client)))


ADAPTER = Adapter(stand_ins=_stand_ins, uses=(Reply, Sent), assumption=ASSUMPTION)
