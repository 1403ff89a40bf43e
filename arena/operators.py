"""Operators' accounts."""

import secrets

from axes.utils import reset
from django.contrib.auth.models import User
from django.core.exceptions import ValidationError

from arena.security.strangers import name_digest
from worlds.errors import UserError


def make_operator(name: str) -> str:
    """Make or reset the account, lift any lock-out, and return its new password."""
    try:
        User(username=name, password="unset").clean_fields()
    except ValidationError:
        raise UserError("A user name is 1 to 150 letters, digits and @ . + - _") from None
    user, password = User.objects.get_or_create(username=name)[0], secrets.token_urlsafe(12)
    user.is_staff = user.is_superuser = user.is_active = True
    user.set_password(password)
    user.save()
    reset(username=name_digest(name))
    return password


def find_operator(name: str | None) -> User:
    """The operator of this name, or without one the first."""
    operators = User.objects.filter(is_staff=True, is_active=True).order_by("pk")
    user = (operators.filter(username=name) if name else operators).first()
    if user is None:
        who = f"no operator {name!r}" if name else "no operator yet"
        raise UserError(f"There is {who}. Make one with create_operator.")
    return user
