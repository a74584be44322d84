"""GitHub's two kinds of 422: a request of the wrong shape, and one that a rule refuses."""

from superagent.demo.standins.exchange import Json, Refusal

BODY_LIMIT = 65_536
TITLE_LIMIT = 256


def malformed(reason: str) -> Refusal:
    return Refusal(422, f"Invalid request.\n\n{reason}")


def failed(resource: str, code: str, **error: str) -> Refusal:
    return Refusal(422, "Validation Failed", details={"errors": [{"resource": resource, "code": code, **error}]})


def text(fields: Json, name: str, default: str | None = None) -> str:
    """Returns a string field of the request, which is required unless it has a default."""
    value = fields.get(name)
    if value is None:
        value = default
    if value is None:
        raise malformed(f'"{name}" wasn\'t supplied.')
    if not isinstance(value, str):
        raise malformed(f"For 'properties/{name}', {value} is not a string.")
    return value
