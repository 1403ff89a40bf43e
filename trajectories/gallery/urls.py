from django.urls import path

from trajectories.gallery import views

app_name = "episodes"
urlpatterns = [
    path("episodes/", views.gallery, name="list"),
    path("episodes/<int:pk>/", views.viewer, name="detail"),
    path("episodes/live/<int:pk>/", views.live, name="live"),
    path("episodes/<int:pk>/video/", views.video, name="video"),
    path("episodes/<int:pk>/thumbnail/", views.thumbnail, name="thumbnail"),
    path("episodes/<int:pk>/delete/", views.delete, name="delete"),
]
