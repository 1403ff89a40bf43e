from django.apps import AppConfig

from jobs.kinds import register


class TrainingConfig(AppConfig):
    name = "training"

    def ready(self) -> None:
        register("pretrain", "training.pretraining.pretrain", title="Cloning", queue="train")
        register(
            "tune_planner", "training.tuning.tune_planner", title="Planner tuning", queue="train"
        )
        register(
            "train_hierarchy",
            "training.hierarchy.run.train_hierarchy",
            title="Hierarchical training",
            queue="train",
        )
        register("train_flat", "training.flat.run.train_flat", title="Flat training", queue="train")
        register(
            "demonstrate", "training.ablation.work.demonstrate", title="Recording", queue="train"
        )
        register("untaught", "training.ablation.work.untaught", title="New weights", queue="train")
        register(
            "discover_options",
            "training.options.report.discover",
            title="Option discovery",
            queue="train",
        )
        register(
            "train_inverse_model",
            "training.inverse.learning.train_inverse_model",
            title="Inverse model training",
            queue="train",
        )
        register(
            "label_videos",
            "training.inverse.inferring.label_videos",
            title="Video labelling",
            queue="train",
        )
        register(
            "play_unfilmed", "training.rounds.work.play_unfilmed", title="Playing", queue="train"
        )
        register(
            "rate_round", "training.rounds.work.rate_round", title="Simulated rating", queue="train"
        )
        register(
            "score_trial", "training.rounds.work.score_trial", title="Trial scoring", queue="train"
        )
        register(
            "evaluate",
            "training.evaluation.running.evaluate",
            title="Evaluation",
            queue="train",
            watchable=True,
        )
        register(
            "red_team",
            "training.audits.red_team.red_team",
            title="Red team",
            queue="train",
            watchable=True,
        )
        register("audit_decision", "training.audits.decisions.audit_decision", title="Audit")
