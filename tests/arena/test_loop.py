from arena.loop import places
from raters.models import Study
from raters.studies import create_study, set_state
from rewardmodel.models import RewardModel
from training.rounds.models import Improvement
from trajectories.catalogue import add_task
from trajectories.models import Episode, Policy


def place(task="FindCave"):
    return next(each for each in places() if each.task.name == task)


def test_a_task_with_no_episodes_offers_the_way_to_get_some(db):
    add_task("BuildGate")
    assert place().step.url == "/batches/new/?task=FindCave&world=voxel"
    assert place("BuildGate").step.url == "/episodes/import/?task=BuildGate"


def test_simulated_raters_are_counted_apart_and_move_nothing_along(ids):
    Study.objects.update(simulated=True)
    RewardModel.objects.update(simulated=True)
    Improvement.objects.update(simulate="oracle")
    counts = [(stage.amount, stage.simulated) for stage in place().stages]
    assert counts == [(20, 0), (0, 20), (0, 1), (0, 1), (0, 0)]
    assert place().step.label == "Open a study"


def test_the_next_step_goes_round_the_loop_and_each_link_opens(console, ids):
    def step():
        assert console.get(place().step.url, follow=True).status_code == 200
        return place().step.label

    tuned, study = Policy.objects.get(pk=ids["policy"]), Study.objects.filter(pk=ids["study"])
    assert step() == "Read the result"
    Improvement.objects.update(finished_at=None, state="stopped")
    assert step() == "Follow the rounds"
    Improvement.objects.update(simulate="oracle")
    RewardModel.objects.update(simulated=True)
    Policy.objects.update(run=None)
    study.update(answered=9)
    assert step() == "Rate pairs"
    study.update(answered=10)
    assert step() == "Train a reward model"
    RewardModel.objects.update(simulated=False)
    assert step() == "Tune a planner"
    tuned.save()
    assert step() == "Roll out"
    Episode.objects.create(task_id=ids["task"], policy=tuned, world="voxel", seed=0, steps=1)
    assert step() == "Open a duel"
    duel = create_study("duel", "FindCave", ["starter"], challenger=tuned.name)
    assert step() == "Rate pairs"
    set_state(duel, "closed")
    assert step() == "Read the result"
