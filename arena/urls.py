from django.contrib import admin
from django.contrib.auth import views as auth
from django.urls import include, path
from drf_spectacular.views import SpectacularJSONAPIView

from arena import views

api = [
    path("schema/", SpectacularJSONAPIView.as_view(), name="schema"),
    path("", include("jobs.api")),
]

urlpatterns = [
    path("", views.home, name="home"),
    path("sign-in/", auth.LoginView.as_view(), name="login"),
    path("sign-out/", views.sign_out, name="logout"),
    path("", include("jobs.urls")),
    path("api/", include((api, "api"))),
    path("admin/", admin.site.urls),
]
