from django.urls import path

from raters.leaderboard import views

app_name = "standings"
urlpatterns = [path("leaderboard/", views.show, name="leaderboard")]
