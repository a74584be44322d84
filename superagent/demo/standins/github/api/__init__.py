"""The API's routes. Views run one at a time, under the site's lock, and act as the agent."""

from superagent.demo.standins.github.api import accounts, graphql, issues, pulls
from superagent.demo.standins.server import Routes

routes = Routes(accounts.routes, issues.routes, pulls.routes, graphql.routes)
