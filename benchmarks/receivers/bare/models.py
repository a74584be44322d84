"""The row that the bare receiver stores for each webhook."""

from django.db import models


class Received(models.Model):
    guid = models.TextField()
    event = models.TextField()
