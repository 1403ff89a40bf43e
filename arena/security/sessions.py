"""Django's sessions and accounts, read without the ORM.

Every answer and every video asks who is there. Building those two queries took two fifths of the
web server's time.
"""

from typing import Any

from django.contrib.auth.backends import ModelBackend
from django.contrib.auth.models import User
from django.contrib.sessions.backends import db
from django.contrib.sessions.models import Session
from django.utils import timezone

from raters.serving.rows import select


class SessionStore(db.SessionStore):
    def load(self) -> dict[str, Any]:
        for session in select(Session, "WHERE t.session_key = %s", [self.session_key]):
            if session.expire_date > timezone.now():
                return self.decode(session.session_data)
        return super().load()  # which forgets the key


class Accounts(ModelBackend):
    def get_user(self, user_id: int) -> User | None:
        found = select(User, "WHERE t.id = %s", [user_id])
        return next(filter(self.user_can_authenticate, found), None)
