"""API tokens."""

import hashlib
import secrets

from django.conf import settings
from django.db import models


class Role(models.TextChoices):
    OPERATOR = "operator", "Operator: everything"
    READER = "reader", "Reader: reads everything, changes nothing"
    AUTHOR = "author", "Agent author: lists tasks, uploads episodes and checkpoints"


class Token(models.Model):
    """Only the secret's hash is kept, so a copy of the database opens nothing."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="tokens")
    name = models.CharField(max_length=100, help_text="What will use it.")
    role = models.CharField(max_length=10, choices=Role, default=Role.OPERATOR)
    digest = models.CharField(max_length=64, unique=True, editable=False)
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.name

    @property
    def author(self) -> str:
        """Who an author's token stands for. Its successor of the same name is the same author."""
        return self.name if self.role == Role.AUTHOR else ""

    @staticmethod
    def digest_of(secret: str) -> str:
        return hashlib.sha256(secret.encode()).hexdigest()

    def issue(self) -> str:
        """Save the token and return its secret, which cannot be had again."""
        secret = f"arena_{secrets.token_urlsafe(32)}"
        self.digest = self.digest_of(secret)
        self.save()
        return secret
