"""What reward models add to the pages of the packages below."""

from django import template

from raters.models import Study
from rewardmodel.models import RewardModel, Steering
from trajectories.models import Episode

register = template.Library()


@register.simple_tag
def reward_models_for(episode: Episode) -> list[str]:
    fitting = RewardModel.objects.filter(task=episode.task_id, world=episode.world)
    return list(fitting.values_list("name", flat=True)[:50])


@register.simple_tag
def steering_of(study: Study) -> Steering | None:
    return Steering.objects.filter(study=study).select_related("job").first()
