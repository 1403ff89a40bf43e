"""Each mechanism solves a tiny problem that the same learner fails without it."""

import math

import numpy as np
import pytest
import torch
from pytest import approx

from agent.controls import CONTROL_SIZES
from agent.goals import GOAL
from tests.training.hierarchy.toys import (
    ATTACK,
    BAD,
    DROP,
    FEATURES,
    GOOD,
    JUMP,
    Toy,
    undecided_agent,
)
from training.algorithms.hierarchy.terminations import ending_chances
from training.algorithms.rewarded.stretches import column, intent_of

pytestmark = pytest.mark.slow


def with_and_without(mechanism, *others, agent=lambda: None, **settings):
    return [Toy(*on, *others, agent=agent(), **settings) for on in ([mechanism], [])]


def good_option_pays(rows):
    rows["reward"] = rows["acted"] & (rows["option"] == GOOD)


def attacking_pays(rows):
    rows["reward"] = rows["acted"] & (rows["achieved"][..., ATTACK] == 1)


def jumping_pays(rows):
    rows["reward"] = rows["acted"] & (rows["controls"][..., JUMP] == 1)


def last_tick_pays(rows):
    rows["reward"][:, -2] = 1


def attack_chances(toys, problem, **how):
    return [toy.solve(problem, **how).chance(toy.goals, ATTACK, 2) for toy in toys]


def test_the_planner_learns_to_choose_the_option_that_pays():
    on, off = (toy.solve(good_option_pays, 15) for toy in with_and_without("planner_gradient"))
    assert on.chance(on.planner, 0, GOOD) > 0.95
    assert off.chance(off.planner, 0, GOOD) == approx(0.5)


def test_entropy_evens_out_a_preference_that_nothing_pays_for():
    def prejudiced():
        agent = undecided_agent()
        agent.planner.next_option.bias.data[GOOD] = math.log(9)
        return agent

    toys = with_and_without("entropy", agent=prejudiced, planner={"rate": 0.01})
    on, off = (toy.solve(lambda rows: None).chance(toy.planner, 0, GOOD) for toy in toys)
    assert (on, off) == (approx(0.5, abs=0.1), approx(0.9))


def test_option_values_find_what_each_option_is_worth():
    toys = with_and_without("option_values")
    on, off = (toy.solve(good_option_pays, 30, ticks=2).option_gap() for toy in toys)
    # The second tick is played by the same option, whatever the critic expects of it.
    assert 1.4 < on < 2.2 and off == 0


def test_an_option_learns_to_go_on_while_it_is_the_best_and_to_end_when_it_is_not():
    def either_was_running(rows):
        good_option_pays(rows)
        rows["past_options"][:, 0, 0], rows["forced"] = np.resize([GOOD, BAD], len(rows)), False

    found = []
    for toy in with_and_without("terminations", "option_values"):
        toy.solve(either_was_running, 10, pace=0.0)
        first = toy.solve(either_was_running, 20, pace=0.5).episodes(count=2)[:, 0]
        first["option"], first["forced"] = [GOOD, BAD], False
        found.append(ending_chances(toy.learner.levels, first, intent_of(first)).tolist())
    assert found == [approx([0, 1], abs=0.15), approx([0.5, 0.5])]


def test_correction_credits_old_play_to_the_option_that_plays_so_today():
    def only_the_good_option_attacks():
        toy = Toy()
        rows, skills = toy.episodes()[:, 0], toy.agent.skills
        optimiser = torch.optim.Adam(skills.parameters(), 0.02)
        for _ in range(15):
            goals = skills(column(rows, "features"), intent_of(rows)).goal[:, ATTACK]
            optimiser.zero_grad()
            torch.nn.functional.nll_loss(goals, 2 * (column(rows, "option") == GOOD)).backward()
            optimiser.step()
        toy.agent.specialists.clear()
        return toy.agent

    def played_when_they_were_the_other_way_round(rows):
        attacking_pays(rows)
        rows["option"] = GOOD + BAD - rows["option"]

    replayed = {"replay_weight": 100.0, "candidates": 6}
    toys = with_and_without(
        "correction", "option_values", agent=only_the_good_option_attacks, planner=replayed
    )
    gaps = [toy.solve(played_when_they_were_the_other_way_round).option_gap() for toy in toys]
    assert gaps == approx([1, -1], abs=0.3)


def test_the_soft_actor_settles_on_the_boltzmann_policy_of_its_critics():
    toys = with_and_without("soft_actor", skills={"entropy_weight": 0.5})
    best = math.exp(2) / (math.exp(2) + 2)
    assert attack_chances(toys, attacking_pays, lessons=70) == approx([best, 1 / 3], abs=0.1)


def test_td_lambda_carries_a_late_reward_back_without_any_bootstrap():
    frozen = {"following": 0.0, "rate": 0.0, "discount": 0.9, "trace": 0.8}
    toys = with_and_without("td_lambda", "soft_actor", "target_networks", skills=frozen)
    values = [toy.solve(last_tick_pays, 50, ticks=3).skill_values()[0] for toy in toys]
    assert values == approx([(0.9 * 0.8) ** 2, 0], abs=0.1)


def test_a_critic_bootstraps_on_its_target_network_and_not_on_itself():
    frozen = {"following": 0.0, "rate": 0.0, "discount": 0.9}
    toys = with_and_without("target_networks", "soft_actor", skills=frozen)
    values = [toy.solve(last_tick_pays, 50, ticks=2).skill_values()[0] for toy in toys]
    assert values == approx([0, 0.9], abs=0.15)


def test_distributional_values_tell_both_ends_of_a_gamble():
    def gamble(rows):
        rows["reward"][::2, 0] = 4

    toys = with_and_without("distributional", "soft_actor", skills={"rate": 0.0, "quantiles": 4})
    on, off = (toy.solve(gamble, 45).skill_values() for toy in toys)
    assert [on[0], on[-1], *off] == approx([0, 4, 2], abs=0.7)


def attacking_moves_along_the_last_feature(rows):
    rows["features"][:, 1] = rows["features"][:, 0]
    rows["features"][:, 1, -1] = 2 * rows["goal"][:, 0, ATTACK] - 1


def test_the_director_points_the_way_that_paid():
    def problem(rows):
        attacking_moves_along_the_last_feature(rows)
        attacking_pays(rows)

    toys = with_and_without("directions", skills={"horizon": 1})
    on, off = (toy.solve(problem, 15).learner.director(toy.episodes()[:, 0]) for toy in toys)
    assert on[:, -1].min() > 0.9 and off[:, -1].max() < 0.5


def test_the_skills_go_where_they_are_pointed_with_no_other_reward():
    toys = with_and_without("directions", "soft_actor", skills={"direction_weight": 1.0})
    for toy in toys:
        toy.learner.director.forward = lambda ticks: torch.eye(FEATURES)[[-1] * len(ticks)]
    on, off = attack_chances(toys, attacking_moves_along_the_last_feature)
    assert on > 0.9 and off == approx(1 / 3)


def test_hindsight_learns_what_to_ask_for_from_a_motor_policy_that_does_not_listen():
    def deaf(rows):
        rows["goal"][..., ATTACK] = 0.5
        rows["achieved"][:, 0, ATTACK] = np.resize([0, 0.5, 1], len(rows))
        attacking_pays(rows)

    on, off = attack_chances(with_and_without("hindsight", "soft_actor"), deaf)
    assert on > 0.9 and off < 0.5


def test_subgoal_testing_stops_the_skills_asking_for_what_is_out_of_reach():
    def never_more_than_half(rows):
        rows["tested"] = True
        rows["achieved"][..., ATTACK] = rows["goal"][..., ATTACK].clip(max=0.5)

    toys = with_and_without("subgoal_testing", "soft_actor", "hindsight")
    on, off = attack_chances(toys, never_more_than_half)
    assert on < 0.1 and off == approx(1 / 3)


def test_successful_terminations_are_replayed_more_and_weighted_less():
    def a_fifth_succeed(rows):
        rows["reward"][:20, 0] = rows["paid"][:20, 1] = True

    found = []
    for toy in with_and_without("priorities"):
        a_fifth_succeed(rows := toy.episodes(count=100))
        toy.learner.learn(rows.reshape(-1), 1.0, toy.rng)
        batches = [toy.learner.replay.sample(toy.rng) for _ in range(50)]
        paid = torch.cat([each.shaped(column(each.ticks, "reward"))[:, 0] for each in batches])
        weights = torch.cat([each.weights[:, 0] for each in batches])
        found.append([paid.mean().item(), (paid * weights).mean().item()])
    assert found == [approx([0.5, 0.2], abs=0.03), approx([0.2, 0.2], abs=0.03)]


def test_curiosity_seeks_surprise_and_pays_no_more_than_its_purse():
    def attacking_surprises(rows):
        noise = np.random.default_rng(int(budget.spent)).normal(size=(len(rows), FEATURES))
        rows["features"][:, 1] = rows["features"][:, 0] + noise * (rows["goal"][:, :1, ATTACK] == 1)
        budget.spent += 20

    found = []
    for toy in with_and_without("curiosity", "soft_actor", skills={"curiosity": 1.0}):
        budget, bonuses, add = toy.learner.budget, [], toy.learner.replay.add
        toy.learner.replay.add = lambda t, add=add, paid=bonuses: (paid.append(t["bonus"]), add(t))
        chance = toy.solve(attacking_surprises).chance(toy.goals, ATTACK, 2)
        found.append((chance, np.sum(bonuses), np.sum(bonuses[25:])))
    assert found[0][0] > 0.9 and found[0][1:] == approx((1000, 0), abs=0.1)
    assert found[1] == approx((1 / 3, 0, 0))


def test_the_motor_policy_learns_to_press_what_pays():
    toys = with_and_without("motor_tuning")
    on, off = (toy.solve(jumping_pays, 20).chance(toy.controls, JUMP, 1) for toy in toys)
    assert on > 0.9 and off == approx(0.5)


def test_the_dense_reward_teaches_the_motor_policy_to_meet_its_goal():
    def asked_to_jump(rows):
        rows["goal"] = rows["achieved"] = GOAL.vectors(np.array(GOAL.sizes) - 1)
        rows["achieved"][..., 5] = rows["controls"][..., JUMP]

    toys = with_and_without("goal_reward", "motor_tuning")
    on, off = (toy.solve(asked_to_jump, 20).chance(toy.controls, JUMP, 1) for toy in toys)
    assert on > 0.9 and off == approx(0.5)


def test_in_a_rut_it_learns_to_try_everything_harmless_and_elsewhere_stays_sure():
    def sure():
        agent = undecided_agent()
        agent.motor.controls[-1].linear.bias.data.view(len(CONTROL_SIZES), -1)[:, 0] = 3
        return agent

    def stuck_at_first(rows):
        rows["rut"][:, 0] = True

    found = []
    for toy in with_and_without("ruts", "motor_tuning", "clone_pull", agent=sure):
        rows = toy.solve(stuck_at_first, 30, ticks=2).episodes(2)
        stuck, free = (toy.controls(rows[:, tick])[:, :, 1].exp().mean(0) for tick in (0, 1))
        found.append([stuck[JUMP].item(), stuck[DROP].item(), free[JUMP].item()])
    assert found == [approx([0.5, 0, 0], abs=0.15), approx([0, 0, 0], abs=0.01)]


@pytest.mark.parametrize(
    ("mechanism", "problem", "level", "answer", "others"),
    [
        ("planner_gradient", good_option_pays, "planner", (0, GOOD), 1),
        ("soft_actor", attacking_pays, "goals", (ATTACK, 2), 2),
        ("motor_tuning", jumping_pays, "controls", (JUMP, 1), 1),
    ],
)
def test_the_pull_holds_each_level_at_its_clone_times_the_exponential_of_its_gain(
    mechanism, problem, level, answer, others
):
    held = {"planner": {"kl_weight": 1.0, "rate": 0.02}, "motor": {"kl_weight": 1.0}}
    toys = with_and_without("clone_pull", mechanism, skills={"kl_weight": 1.0}, **held)
    on, off = (toy.solve(problem, 45).chance(getattr(toy, level), *answer) for toy in toys)
    assert on == approx(math.e / (math.e + others), abs=0.1) and off > 0.9
