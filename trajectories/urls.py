from django.urls import path

from trajectories import views

app_name = "trajectories"
urlpatterns = [
    path("batches/", views.batches, name="batches"),
    path("batches/new/", views.new_batch, name="new_batch"),
    path("batches/<int:pk>/", views.batch, name="batch"),
    path("batches/<int:pk>/cancel/", views.cancel_batch, name="cancel_batch"),
    path("batches/<int:pk>/retry/", views.retry_batch, name="retry_batch"),
    path("tasks/", views.tasks, name="tasks"),
    path("policies/", views.policies, name="policies"),
    path("policies/new/", views.new_policy, name="new_policy"),
    path("policies/<int:pk>/", views.policy, name="policy"),
    path("policies/<int:pk>/checkpoint/", views.checkpoint, name="checkpoint"),
]
