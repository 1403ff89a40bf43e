from django.urls import include, path, re_path

from raters.console import pairs, people, preview, studies

study_pages = [
    path("", studies.study_list, name="list"),
    path("new/", studies.new, name="new"),
    path("<int:pk>/", studies.detail, name="detail"),
    path("<int:pk>/settings/", studies.edit, name="edit"),
    path("<int:pk>/state/", studies.set_state, name="state"),
    path("<int:pk>/delete/", studies.delete, name="delete"),
    path("<int:pk>/invitations/", studies.invite, name="invite"),
    path("<int:pk>/invitations/<int:invitation>/revoke/", studies.revoke, name="revoke"),
    path("<int:pk>/retry-videos/", studies.retry_videos, name="retry-videos"),
    path("<int:pk>/payments.csv", studies.payments, name="payments"),
    path("<int:pk>/quality/", people.study_quality, name="quality"),
    path("<int:pk>/pairs/", pairs.pair_list, name="pairs"),
    path("<int:pk>/teaching/", pairs.suggest, name="suggest"),
    path("<int:pk>/gold/", pairs.promote, name="promote"),
    path("<int:pk>/preview/turn/", preview.turn, name="preview-turn"),
    re_path(
        r"^(?P<pk>[0-9]+)/preview/(?P<step>consent|instructions|rate)/$",
        preview.page,
        name="preview",
    ),
    path("pairs/<int:pk>/", pairs.detail, name="pair"),
    path("pairs/<int:pk>/withhold/", pairs.withhold, name="withhold"),
    path("pairs/<int:pk>/example/", pairs.add_example, name="add-example"),
    re_path(r"^pairs/(?P<pk>[0-9]+)/(?P<side>left|right)/$", preview.video, name="preview-video"),
    path("examples/<int:pk>/remove/", pairs.remove_example, name="remove-example"),
]
rater_pages = [
    path("", people.rater_list, name="list"),
    path("<int:pk>/", people.detail, name="detail"),
    path("<int:pk>/exclusion/", people.exclude, name="exclude"),
]
urlpatterns = [
    path("studies/", include((study_pages, "studies"))),
    path("raters/", include((rater_pages, "raters"))),
]
