from collections.abc import Callable
from ipaddress import ip_address

from django.conf import settings
from django.core.exceptions import MiddlewareNotUsed
from django.http import HttpRequest, HttpResponse

Respond = Callable[[HttpRequest], HttpResponse]


def client_address_middleware(respond: Respond) -> Respond:
    """Behind a proxy, throttles must see the visitor's address, or one guesser locks out all."""
    if not settings.TRUSTED_PROXIES:
        raise MiddlewareNotUsed

    def middleware(request: HttpRequest) -> HttpResponse:
        # Each proxy appends its caller. Whatever comes before those, the visitor wrote.
        callers = request.headers.get("X-Forwarded-For", "").split(",")
        if len(callers) >= settings.TRUSTED_PROXIES and (
            address := _address_in(callers[-settings.TRUSTED_PROXIES].strip())
        ):
            request.META["REMOTE_ADDR"] = address
        return respond(request)

    return middleware


def _address_in(caller: str) -> str | None:
    """Some proxies add the caller's port."""
    for candidate in (caller, caller.rpartition(":")[0].strip("[]")):
        try:
            return str(ip_address(candidate))
        except ValueError:
            continue
    return None
