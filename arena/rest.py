"""What every API view gets by default: tokens, roles, bounded JSON, pages and plain errors."""

from collections.abc import Mapping
from typing import IO, TYPE_CHECKING, Any

from django.conf import settings
from django.core.exceptions import RequestDataTooBig
from drf_spectacular.authentication import TokenScheme
from rest_framework import authentication, exceptions, pagination, parsers, permissions
from rest_framework.request import Request
from rest_framework.response import Response

from arena.models import Role, Token, role_of
from worlds.errors import UserError

if TYPE_CHECKING:
    from rest_framework.views import APIView


class TokenAuthentication(authentication.TokenAuthentication):
    keyword = "Bearer"

    def authenticate_credentials(self, key: str) -> tuple[Any, Token]:
        tokens = Token.objects.select_related("user").filter(user__is_active=True)
        token = tokens.filter(digest=Token.digest_of(key)).first()
        if token is None:
            raise exceptions.AuthenticationFailed("This token is unknown or has been revoked.")
        return token.user, token


class BearerScheme(TokenScheme):  # defining it registers it with the schema
    target_class = "arena.rest.TokenAuthentication"
    priority = 0


class RoleAllows(permissions.BasePermission):
    """Operators, narrowed by their token's role. A view sets `author_actions`, `operators_only`."""

    message = "Your role does not allow this."

    def has_permission(self, request: Request, view: "APIView") -> bool:
        if not request.user.is_staff:
            return False
        role = role_of(request.auth)
        if role == Role.READER:
            closed = getattr(view, "operators_only", False)
            return request.method in permissions.SAFE_METHODS and not closed
        if role == Role.AUTHOR:
            return getattr(view, "action", None) in getattr(view, "author_actions", ())
        if role == Role.MONITOR:
            return getattr(view, "for_monitors", False)
        return True


class BoundedJSONParser(parsers.JSONParser):
    def parse(
        self,
        stream: IO[Any],
        media_type: str | None = None,
        parser_context: Mapping[str, Any] | None = None,
    ) -> Any:
        too_deep = exceptions.ParseError(f"JSON may nest {settings.MAX_JSON_DEPTH} deep at most.")
        try:
            data = super().parse(stream, media_type, parser_context)
        except RecursionError:
            raise too_deep from None
        level = [data]
        for _ in range(settings.MAX_JSON_DEPTH):
            level = [child for value in level for child in _children(value)]
        if any(isinstance(value, dict | list) for value in level):
            raise too_deep
        return data


def _children(value: Any) -> Any:
    return value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()


class Pagination(pagination.PageNumberPagination):
    page_size = 100
    page_size_query_param = "page_size"
    max_page_size = 1000


def handle_exception(error: Exception, context: dict[str, Any]) -> Response | None:
    from rest_framework.views import exception_handler  # that module loads this one

    if isinstance(error, UserError):
        error = exceptions.ParseError(str(error))
    if isinstance(error, RequestDataTooBig):
        limit = settings.DATA_UPLOAD_MAX_MEMORY_SIZE / 2**20
        error = exceptions.ParseError(f"Apart from files, a request may be at most {limit:g} MB.")
    return exception_handler(error, context)
