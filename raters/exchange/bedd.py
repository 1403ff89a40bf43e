"""The answers file of BEDD, the BASALT Evaluation and Demonstrations Dataset."""

from typing import Any

from raters.rubrics import rubric_for
from worlds.errors import UserError
from worlds.tasks import canonical_task_name

BAN_LIST = "banned_workers.json"
_SIDES = {"p1": "left", "p2": "right", "draw": "tie"}
_COMPARISONS = {**_SIDES, "na": "na"}
_YES_OR_NO = {"true": True, "false": False}


def is_match(value: dict[str, Any]) -> bool:
    return "episodes" in value and "result" in value


def bedd_record(match: dict[str, Any]) -> dict[str, Any] | str:
    """One match as a row of a table, or what is wrong with it."""
    try:
        left, right = match["episodes"]
        details = match["result"].get("eval_metadata") or {}
        responses = details.get("responses") or {}
        winner = str(details.get("win_player") or "")
        drawn = str(match["result"].get("is_draw")).lower() == "true"
        return {
            "left": left["agent_name"],
            "right": right["agent_name"],
            "winner": "tie" if drawn else _SIDES.get(winner, winner),
            "worker": match.get("worker_id"),
            "task": match["task"],
            "seed": left.get("seed"),
            "id": match.get("hash"),
            "time": match.get("created_at"),
            "seconds": _seconds(details),
            "rubric": _rubric(responses, canonical_task_name(match["task"])),
            "reason": responses.get("justificationText"),
            "whole_episodes": True,
        }
    except KeyError as error:
        return f"This match has no {error.args[0]}."
    except (AttributeError, TypeError, ValueError):
        return "This match is not laid out as BEDD's are, with a task, two episodes and a result."


def banned_workers(document: Any) -> list[str]:
    if not isinstance(document, list) or not all(
        isinstance(entry, dict) and "workerId" in entry for entry in document
    ):
        raise UserError('A ban list is a JSON array of objects such as {"workerId": "A1B2"}.')
    return [str(entry["workerId"]) for entry in document]


def _seconds(details: dict[str, Any]) -> float | None:
    try:
        return (float(details["end_time"]) - float(details["start_time"])) / 1000
    except (KeyError, TypeError, ValueError):  # "NA"
        return None


def _rubric(responses: dict[str, Any], task: str) -> dict[str, dict[str, Any]]:
    """BEDD's questions have no keys, so they are matched by position."""
    rubric = rubric_for(task)

    def answers(
        keys: dict[str, str], part: str, field: str, words: dict[str, Any]
    ) -> dict[str, Any]:
        given = responses.get(part) or []
        if len(given) != len(keys):  # another questionnaire, whose positions mean other things
            return {}
        said = (str(question.get(field)).lower() for question in given)
        return {key: words[word] for key, word in zip(keys, said, strict=True) if word in words}

    return {
        "left": answers(rubric.each, "direct_question", "player_1", _YES_OR_NO),
        "right": answers(rubric.each, "direct_question", "player_2", _YES_OR_NO),
        "better": answers(rubric.better, "comparisons", "answer", _COMPARISONS),
    }
