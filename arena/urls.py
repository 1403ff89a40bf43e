from django.contrib import admin
from django.contrib.auth import views as auth
from django.urls import URLPattern, URLResolver, include, path
from drf_spectacular.views import SpectacularJSONAPIView

from arena import views
from arena.monitoring import health, metrics
from arena.security.views import AuditEntries, audit
from arena.upkeep import views as upkeep
from training.flat.views import flat_api, flat_page
from training.hierarchy.views import hierarchy_api, hierarchy_page
from training.team_pages import team_api, team_page

api: list[URLPattern | URLResolver] = [
    path("schema/", SpectacularJSONAPIView.as_view(), name="schema"),
    path("docs/", views.api_docs, name="docs"),
    path("metrics/", metrics.Metrics.as_view(), name="metrics"),
    path("raters/<int:pk>/erase/", upkeep.erase, name="erase-rater"),
    path("audit/", AuditEntries.as_view(), name="audit"),
    path("", include("arena.api")),
    path("", include("jobs.api")),
    path("", include("trajectories.api")),
    path("", include("raters.console.api")),
    path("", include("raters.leaderboard.api")),
    path("", include("raters.exchange.api")),
    path("", include("trajectories.gallery.api")),
    path("", include("trajectories.imports.api")),
    path("", include("rewardmodel.api")),
    path("", include("training.api")),
    path("", include("training.rounds.api")),
    path("training/team/", team_api, name="team"),
    path("training/hierarchy/", hierarchy_api, name="hierarchy"),
    path("", include("training.options.api")),
    path("", include("training.inverse.api")),
    path("training/flat/", flat_api, name="flat"),
    path("", include("training.ablation.api")),
    path("", include("training.evaluation.api")),
    path("", include("training.audits.api")),
    path("", include("trajectories.live.api")),
]

urlpatterns = [
    path("", views.home, name="home"),
    path("sign-in/", auth.LoginView.as_view(), name="login"),
    path("sign-out/", views.sign_out, name="logout"),
    path("health/", health.health, name="health"),
    path("ready/", health.ready, name="ready"),
    path("raters/<int:pk>/erasure/", upkeep.erase_page, name="erase_rater"),
    path("showcase/", views.showcase, name="showcase"),
    path("audit/", audit, name="audit"),
    path("api/", views.tokens, name="tokens"),
    path("tokens/<int:pk>/revoke/", views.revoke_token, name="revoke_token"),
    path("", include("jobs.urls")),
    path("", include("trajectories.urls")),
    path("", include("raters.rating.urls")),
    path("", include("raters.console.urls")),
    path("", include("raters.leaderboard.urls")),
    path("", include("raters.exchange.urls")),
    path("", include("trajectories.gallery.urls")),
    path("", include("trajectories.imports.urls")),
    path("", include("rewardmodel.views")),
    path("", include("training.views")),
    path("", include("training.rounds.views")),
    path("training/team/", team_page, name="team"),
    path("training/hierarchy/", hierarchy_page, name="hierarchy"),
    path("", include("training.options.views")),
    path("", include("training.inverse.views")),
    path("training/flat/", flat_page, name="flat"),
    path("", include("training.ablation.views")),
    path("", include("training.evaluation.reports")),
    path("", include("training.audits.views")),
    path("api/", include((api, "api"))),
    path("admin/", admin.site.urls),
]
