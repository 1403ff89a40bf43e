from django.apps import AppConfig

from jobs.kinds import register


class RewardModelConfig(AppConfig):
    name = "rewardmodel"

    def ready(self) -> None:
        work = "rewardmodel.runs.train_reward_model"
        register("train_reward_model", work, title="Reward model fit", queue="train")
        work = "rewardmodel.asking.choose_pairs"
        register("choose_pairs", work, title="Choice of pairs", queue="train")
        register("score_episodes", "rewardmodel.series.score_episodes", title="Scoring episodes")
