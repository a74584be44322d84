"""A stand-in for GitHub: REST, GraphQL, git over HTTP and signed webhooks."""

from superagent.demo.standins.github.issues import Comment, Issue, Pull, Reaction
from superagent.demo.standins.github.repository import Repository
from superagent.demo.standins.github.service import GitHub
from superagent.demo.standins.github.site import User
from superagent.demo.standins.github.webhooks import Delivery, sign

__all__ = ["Comment", "Delivery", "GitHub", "Issue", "Pull", "Reaction", "Repository", "User", "sign"]
