"""The base of records that are written once."""

from typing import Any, NoReturn, TypeVar

from django.db import models

M = TypeVar("M", bound=models.Model)


class ImmutableError(TypeError):
    pass


class ImmutableQuerySet(models.QuerySet[M]):
    def update(self, **kwargs: Any) -> NoReturn:
        raise ImmutableError(f"A {self.model.__name__} never changes.")


class Immutable(models.Model):
    """Refuses updates, of one row and in bulk."""

    objects = ImmutableQuerySet.as_manager()

    class Meta:
        abstract = True

    def save(self, *args: Any, **kwargs: Any) -> None:
        if not self._state.adding:
            raise ImmutableError(f"A {type(self).__name__} never changes.")
        kwargs["force_insert"] = True
        super().save(*args, **kwargs)
