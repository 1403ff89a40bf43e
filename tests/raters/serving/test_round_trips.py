import pytest
from django.db import connection

from raters.models import Judgment, Study
from raters.serving import rows
from raters.serving.ledger import locked
from tests.fixtures.studies import Sitter, make_study

AWKWARD = "100% sure'; DROP TABLE raters_study; -- %s %(name)s \\"


def test_an_answer_holds_the_lock_for_three_statements_on_postgresql(each_database):
    sitter, sent = Sitter(make_study(seeds=9)), []
    sitter.send({"token": sitter.tokens[0], "choice": "tie"})

    def count(execute, sql, values, many, context):
        before = context["cursor"].cursor.rowcount
        result = execute(sql, values, many, context)
        if connection.in_atomic_block and context["cursor"].cursor.rowcount != before:
            sent.append(sql)
        return result

    with connection.execute_wrapper(count):
        sitter.send({"token": sitter.tokens[0], "choice": "tie"})
    assert Judgment.objects.count() == 2
    assert connection.vendor == "sqlite" or len(sent) == 3


def test_a_reason_that_travels_with_other_statements_stays_text(each_database):
    sitter = Sitter(make_study(seeds=9, reasons=Study.Reasons.OPTIONAL))
    sitter.send({"token": sitter.tokens[0], "choice": "tie", "reason": AWKWARD})
    assert Judgment.objects.get().reason == AWKWARD


def test_every_later_statement_sees_a_held_write_and_a_failure_undoes_it(each_database):
    studies = Study.objects.filter(pk=make_study(seeds=1).pk)
    with pytest.raises(KeyError), locked(studies.get().pk) as study:
        for study.taken, read in enumerate((studies.all, studies.iterator), 5):
            rows.update(study, "taken")
            assert [each.taken for each in read()] == [study.taken]
        study.taken = 7
        rows.update(study, "taken")
        raise KeyError
    assert studies.get().taken == 0
