"""The console's pages are opened under the policy in test_console_in_chromium.py."""

import pytest
from playwright.sync_api import expect


@pytest.mark.slow
def test_sign_in_and_accounts_work_under_a_policy_that_stops_inline_script(
    page, live_server, django_user_model
):
    user = django_user_model.objects.create_superuser("operator", password="operator")
    page.goto(f"{live_server}/admin/login/")
    page.get_by_label("Username").fill("operator")
    page.get_by_label("Password").fill("operator")
    page.get_by_role("button", name="Log in").click()
    expect(page.get_by_role("link", name="Users").first).to_be_visible()
    for address in ("", "add/", f"{user.pk}/change/", f"{user.pk}/password/", f"{user.pk}/delete/"):
        assert page.goto(f"{live_server}/admin/auth/user/{address}").ok

    unwatched = page.context.new_page()
    unwatched.goto(f"{live_server}/sign-in/")
    with unwatched.expect_console_message(lambda said: "Security Policy" in said.text):
        unwatched.evaluate("document.body.setAttribute('onclick', 'window.ran = true')")
        unwatched.get_by_role("heading").click()
    assert unwatched.evaluate("window.ran") is None
