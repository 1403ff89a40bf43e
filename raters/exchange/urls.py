from django.urls import path

from raters.exchange import views

app_name = "exchange"
urlpatterns = [
    path("leaderboard/import/", views.import_page, name="import"),
    path("leaderboard/export/", views.export_page, name="export"),
    path("leaderboard/export/<int:pk>/", views.download, name="download"),
]
