"""The WSGI application that the web role serves."""

import os

from django.core.wsgi import get_wsgi_application

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "superagent.settings")
application = get_wsgi_application()
