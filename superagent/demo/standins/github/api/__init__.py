"""The API's routes. Views run one at a time, under the site's lock, and act as the agent."""

from superagent.demo.standins.github.api import (
    accounts,
    branches,
    checks,
    feeds,
    graphql,
    issues,
    merging,
    pulls,
    reviews,
    search,
)
from superagent.demo.standins.server import Routes

routes = Routes(
    accounts.routes,
    branches.routes,
    checks.routes,
    feeds.routes,
    merging.routes,
    issues.routes,
    pulls.routes,
    reviews.routes,
    search.routes,
    graphql.routes,
)
