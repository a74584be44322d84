from django.db import models


class Received(models.Model):
    guid = models.TextField()
    event = models.TextField()
