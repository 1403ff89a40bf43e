"""The pages of a study's pairs, where gold, practice and examples are picked."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Count, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.template.defaultfilters import pluralize
from django.views.decorators.http import require_POST

from raters import curating
from raters.console.forms import ExampleForm, RoleForm
from raters.models import Assignment, Example, Pair, Role, Study, counted_judgments
from raters.serving.taught import taught_episodes
from worlds.errors import UserError
from worlds.tasks import STEPS_PER_SECOND

FILTERS = {
    "gold": Q(role=Role.GOLD),
    "practice": Q(role=Role.PRACTICE),
    "reported": Q(pk__in=Assignment.objects.filter(state=Assignment.State.BROKEN).values("pair")),
}
JUDGMENTS_LISTED = 100


def pair_list(request: HttpRequest, pk: int) -> HttpResponse:
    study, show = get_object_or_404(Study, pk=pk), request.GET.get("show", "")
    ids = study.pairs.filter(FILTERS.get(show, Q())).order_by("pk").values_list("pk", flat=True)
    page = Paginator(ids, 50).get_page(request.GET.get("page"))
    pairs = Pair.objects.filter(pk__in=list(page)).select_related("policy_a", "policy_b")
    answers = counted_judgments(study, unsure=True).filter(pair__in=list(page))
    votes: dict[int, dict[str, int]] = {pair: {} for pair in page}
    for pair, verdict, count in answers.values_list("pair", "verdict").annotate(Count("pk")):
        votes[pair][verdict] = count
    rows = [(pair, pair.steps / STEPS_PER_SECOND, votes[pair.pk]) for pair in pairs.order_by("pk")]
    context = {"study": study, "page": page, "rows": rows, "show": show, "filters": list(FILTERS)}
    return render(request, "studies/pairs.html", {**context, "taught": taught_episodes(study)})


def detail(request: HttpRequest, pk: int) -> HttpResponse:
    related = ("study", "episode_a__policy", "episode_b__policy")
    pair = get_object_or_404(Pair.objects.select_related(*related), pk=pk)
    form = RoleForm(request.POST or None, instance=pair)
    if form.is_valid():
        curating.set_role(pair, **form.cleaned_data)
        messages.success(request, f"This pair is now used as {pair.role}.")
        return redirect("studies:pair", pk)
    clips = [
        {
            "name": which,
            "episode": episode,
            "start": pair.clip(which).start / STEPS_PER_SECOND,
            "stop": pair.clip(which).stop / STEPS_PER_SECOND,
        }
        for which, episode in (("a", pair.episode_a), ("b", pair.episode_b))
    ]
    context = {
        "study": pair.study,
        "pair": pair,
        "clips": clips,
        "form": form,
        "taught": taught_episodes(pair.study) & {pair.episode_a_id, pair.episode_b_id},
        "reports": pair.assignments.filter(state=Assignment.State.BROKEN).count(),
        "judgments": pair.judgments.select_related("rater").order_by("-pk")[:JUDGMENTS_LISTED],
    }
    return render(request, "studies/pair.html", context)


@require_POST
def promote(request: HttpRequest, pk: int) -> HttpResponse:
    count = curating.promote_unanimous(get_object_or_404(Study, pk=pk))
    if not count:
        raise UserError(f"No pair has {curating.UNANIMOUS} answers that all choose one side.")
    messages.success(request, f"{count} unanimous pair{pluralize(count, ' is,s are')} now gold.")
    return redirect("studies:pairs", pk)


@require_POST
def suggest(request: HttpRequest, pk: int) -> HttpResponse:
    study = get_object_or_404(Study, pk=pk)
    curating.suggest_teaching(study)
    messages.success(request, "The examples are picked, and as much practice as can be spared.")
    return redirect(study)


@require_POST
def withhold(request: HttpRequest, pk: int) -> HttpResponse:
    curating.set_withheld(get_object_or_404(Pair, pk=pk), "withhold" in request.POST)
    return redirect("studies:pair", pk)


@require_POST
def add_example(request: HttpRequest, pk: int) -> HttpResponse:
    pair, form = get_object_or_404(Pair, pk=pk), ExampleForm(request.POST)
    if not form.is_valid():
        raise UserError("An example's note is plain text of at most 500 characters.")
    episode = pair.episode_b if request.POST.get("clip") == "b" else pair.episode_a
    curating.add_example(pair.study, episode, **form.cleaned_data)
    messages.success(request, "That episode is now an example, and is kept out of the work.")
    return redirect("studies:pair", pk)


@require_POST
def remove_example(request: HttpRequest, pk: int) -> HttpResponse:
    example = get_object_or_404(Example, pk=pk)
    curating.remove_example(example)
    return redirect(example.study)
