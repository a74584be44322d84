"""`python -m benchmarks.receivers NAME FD`: serves a receiver with the web role's server and database."""

import os
import socket
import sys

from django.conf import settings
from django.core.management import call_command
from django.core.wsgi import get_wsgi_application

from superagent import machine_settings
from superagent.cli.roles.web_server.server import serve

APPS = {"bare": "benchmarks.receivers.bare", "github_app": "django_github_app"}

name, fd = sys.argv[1:]
secret = os.environ["WEBHOOK_SECRET"]
settings.configure(
    ALLOWED_HOSTS=["*"],
    DATABASES={"default": machine_settings.database(machine_settings.state_directory())},
    DEFAULT_AUTO_FIELD="django.db.models.BigAutoField",
    # By default the package searches its whole log for old events at every webhook.
    GITHUB_APP={"WEBHOOK_SECRET": secret, "AUTO_CLEANUP_EVENTS": False},
    INSTALLED_APPS=[APPS[name]],
    ROOT_URLCONF=f"benchmarks.receivers.{name}.urls",
    TIME_ZONE="UTC",
    WEBHOOK_SECRET=secret,
)
application = get_wsgi_application()
call_command("migrate", run_syncdb=True, verbosity=0)
serve(application, socket.socket(fileno=int(fd)))
