"""Lists are `{"results": [...], "next": URL or null}`, newest first."""

import re
from collections.abc import Callable
from typing import Any

from rest_framework.exceptions import NotFound
from rest_framework.pagination import BasePagination, Cursor, CursorPagination, LimitOffsetPagination
from rest_framework.request import Request
from rest_framework.response import Response

DEFAULT_LIMIT = 50
LARGEST_LIMIT = 200


class _ResultsAndNext(BasePagination):
    get_next_link: Callable[[], str | None]

    def get_paginated_response(self, data: Any) -> Response:
        return Response({"results": data, "next": self.get_next_link()})

    def get_paginated_response_schema(self, schema: dict[str, Any]) -> dict[str, Any]:
        properties = {"results": schema, "next": {"type": "string", "format": "uri", "nullable": True}}
        return {"type": "object", "required": ["results", "next"], "properties": properties}


class NewestFirst(_ResultsAndNext, CursorPagination):
    """Pages by cursor, so that rows which arrive during a walk neither repeat other rows nor hide them."""

    ordering = "-id"
    page_size = DEFAULT_LIMIT
    page_size_query_param = "limit"
    max_page_size = LARGEST_LIMIT

    def decode_cursor(self, request: Request) -> Cursor | None:
        cursor = super().decode_cursor(request)
        if cursor and cursor.position is not None and not re.fullmatch("[0-9]{1,18}", str(cursor.position)):
            raise NotFound(self.invalid_cursor_message)
        return cursor


class ByOffset(_ResultsAndNext, LimitOffsetPagination):
    """Pages by offset, for a list that is computed and not read from one table."""

    default_limit = DEFAULT_LIMIT
    max_limit = LARGEST_LIMIT
