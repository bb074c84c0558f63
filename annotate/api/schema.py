"""Additions to the generated OpenAPI schema."""

from typing import Any

ERRORS = {
    "400": "The request is faulty, or can't be met now.",
    "401": "The token is missing or revoked.",
    "403": "The token's owner lacks the role.",
    "404": "There is no such thing, or it is in a project that the owner does not belong to.",
    "415": "The body has the wrong content type.",
    "429": "Too many requests. Retry-After says how long to wait.",
}


def add_error_responses(result: dict[str, Any], **_: Any) -> dict[str, Any]:
    result["components"]["schemas"]["Error"] = {
        "type": "object",
        "properties": {"detail": {"type": "string"}},
        "required": ["detail"],
    }
    content = {"application/json": {"schema": {"$ref": "#/components/schemas/Error"}}}
    for path in result["paths"].values():
        for operation in path.values():
            for status, description in ERRORS.items():
                operation["responses"][status] = {"description": description, "content": content}
    return result
