from django.urls import path

from trajectories.imports import views

app_name = "imports"
urlpatterns = [
    path("episodes/import/", views.new, name="new"),
    path("episodes/import/<int:pk>/", views.report, name="report"),
    path("episodes/describe/", views.describe, name="describe"),
]
