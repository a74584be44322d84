"""These are a review's comments, and the steps by which the scripted model deals with them."""

from superagent.core.threads.models import Trigger
from superagent.demo.standins.model import tool
from tests.support.model_scripts import shell
from tests.support.world import in_thread

REMARKS = [("greet.sh", 1, "Say what it does."), ("greet.sh", 2, "Name the author."), ("greet.sh", 3, "Use Perl.")]
WORDS = [body for *_, body in REMARKS]
AMEND = shell("echo '# Greets. By Acme.' >> greet.sh && git commit -qam Explain")


def about(words, name, **arguments):
    """Call a tool on the message with these words."""
    return lambda call: tool(name, trigger=in_thread(Trigger.objects.filter(text=words).get).id, **arguments)


def resolve(words):
    return about(words, "resolve_review_thread")
