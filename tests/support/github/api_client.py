"""This builds the product's GitHub client for a configured Source, and names a path to call with it."""

from sources.github.client.api import Api
from sources.github.settings import settings_of

COMMENTS = "/repos/acme/widgets/issues/1/comments"


def api(source="widgets"):
    return Api(settings_of(source)[1])
