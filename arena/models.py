"""API tokens, and the record of operators' actions."""

import hashlib
import secrets

from django.conf import settings
from django.db import models
from django.db.models import Q, QuerySet
from django.utils import timezone


class Role(models.TextChoices):
    OPERATOR = "operator", "Operator: everything"
    READER = "reader", "Reader: reads everything, changes nothing"
    AUTHOR = "author", "Agent author: lists tasks, uploads episodes and checkpoints"
    MONITOR = "monitor", "Monitor: reads the metrics only"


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


def role_of(credential: object) -> str:
    """A staff user's, narrowed by the token that they came with."""
    return credential.role if isinstance(credential, Token) else Role.OPERATOR


class AuditEntry(models.Model):
    """Names are copied, so that an entry outlives its account and its token."""

    LONGEST = 500

    at = models.DateTimeField(auto_now_add=True)
    operator = models.CharField(max_length=LONGEST)  # for a command, the system's account
    via = models.CharField(max_length=LONGEST)  # "console", "token NAME" or "command"
    action = models.CharField(max_length=LONGEST)  # a method and a route's name, or a command
    target = models.CharField(max_length=LONGEST, blank=True)
    details = models.CharField(max_length=LONGEST, blank=True)
    done = models.BooleanField()

    def __str__(self) -> str:
        what = " ".join(filter(None, (self.action, self.target, self.details)))
        line = f"{timezone.localtime(self.at):%Y-%m-%d %H:%M:%S}  {self.operator} ({self.via})  "
        line += what if self.done else f"{what}  [not done]"
        # Nothing that somebody typed may start a line of its own, or steer a terminal.
        return "".join(letter if letter.isprintable() else "?" for letter in line)

    @classmethod
    def matching(cls, words: str) -> "QuerySet[AuditEntry]":
        """Newest first, those that have each of the first ten words somewhere."""
        entries = cls.objects.order_by("-pk")
        for word in words.replace("\0", "").split()[:10]:
            fields = ("operator", "via", "action", "target", "details")
            anywhere = (Q((f"{field}__icontains", word)) for field in fields)
            entries = entries.filter(Q(*anywhere, _connector=Q.OR))
        return entries
