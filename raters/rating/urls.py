from django.urls import path, re_path

from raters.rating import arrival, work

app_name = "rating"
urlpatterns = [
    path("join/<slug:token>/", arrival.join, name="join"),
    path("rate/", arrival.home, name="home"),
    re_path(r"^rate/video/(?P<token>[-\w]+)/(?P<side>left|right)/$", work.video, name="video"),
    path("rate/<slug:key>/", work.rate, name="rate"),
    path("rate/<slug:key>/turn/", work.turn, name="turn"),
    path("rate/<slug:key>/consent/", arrival.consent, name="consent"),
    path("rate/<slug:key>/instructions/", arrival.instructions, name="instructions"),
    path("rate/<slug:key>/examples/<int:number>/", arrival.example, name="example"),
    path("rate/<slug:key>/end/", arrival.end, name="end"),
]
