import pytest
from django.contrib.auth.models import User
from django.contrib.sessions.models import Session
from django.utils import timezone

ENDINGS = {
    "its time is up": lambda: Session.objects.update(expire_date=timezone.now()),
    "it is deleted": lambda: Session.objects.all().delete(),
    "the account is switched off": lambda: User.objects.update(is_active=False),
    "the account is deleted": lambda: User.objects.all().delete(),
    "the password changes": lambda: User.objects.update(password="another"),
}


@pytest.mark.parametrize("ending", ENDINGS)
def test_a_session_is_over_at_the_very_next_request(each_database, client, ending):
    client.force_login(User.objects.create_user("operator", is_staff=True))
    assert client.get("/").status_code == 200
    ENDINGS[ending]()
    assert client.get("/").url.startswith("/sign-in/")
