"""The base of records that are written once."""

from typing import Any, ClassVar, NoReturn, Self, TypeVar

from django.db import models

M = TypeVar("M", bound=models.Model)


class ImmutableError(TypeError):
    pass


class ImmutableQuerySet(models.QuerySet[M]):
    def update(self, **kwargs: Any) -> NoReturn:
        raise ImmutableError(f"A {self.model.__name__} never changes.")


class ImmutableManager(models.Manager[M]):
    # Not as_manager(): django-stubs loses that class when mypy runs from its cache.
    def get_queryset(self) -> ImmutableQuerySet[M]:
        return ImmutableQuerySet(self.model, using=self._db)


class Immutable(models.Model):
    """Refuses updates, of one row and in bulk."""

    objects: ClassVar[ImmutableManager[Self]] = ImmutableManager()

    class Meta:
        abstract = True

    def save(self, *args: Any, **kwargs: Any) -> None:
        if not self._state.adding:
            raise ImmutableError(f"A {type(self).__name__} never changes.")
        kwargs["force_insert"] = True
        super().save(*args, **kwargs)
