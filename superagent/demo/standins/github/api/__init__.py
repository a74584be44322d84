"""The API's routes. Views run one at a time, under the site's lock, and act as the agent."""

from superagent.demo.standins.github.api import (
    accounts,
    branches,
    checks,
    feeds,
    graphql,
    issues,
    pulls,
    reviews,
    search,
)
from superagent.demo.standins.server import Routes

_MODULES = (accounts, branches, checks, feeds, graphql, issues, pulls, reviews, search)

routes = Routes(*(module.routes for module in _MODULES))
