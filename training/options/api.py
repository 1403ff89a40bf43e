"""Starting the search for options over the API."""

from drf_spectacular.utils import extend_schema
from rest_framework import routers, serializers, viewsets
from rest_framework.request import Request
from rest_framework.response import Response

from jobs.api import RunSerializer, SeededSerializer, queue_run
from training.options.orders import discovery_settings
from worlds.tasks import WORLDS


class DiscoverySerializer(SeededSerializer):
    task = serializers.CharField()
    policy = serializers.CharField(help_text="Whose stored episodes to read.")
    world = serializers.ChoiceField(WORLDS, required=False, help_text="If it played in both.")


class Discovery(viewsets.ViewSet):
    @extend_schema(request=DiscoverySerializer, responses={202: RunSerializer})
    def create(self, request: Request) -> Response:
        """Queue the search for options in stored episodes."""
        return queue_run(request, "discover_options", DiscoverySerializer, discovery_settings)


router = routers.SimpleRouter()
router.register("training/discover-options", Discovery, basename="discover-options")
urlpatterns = router.urls
