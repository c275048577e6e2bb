"""A problem and its answer as they wait in the inbox, while the memory's file is locked."""

import time
from dataclasses import fields, replace
from typing import Any

from wellworn.core.problem import Description
from wellworn.learning.stamps import Report
from wellworn.memory.answer import Answer
from wellworn.memory.days import Now
from wellworn.memory.jsonlines import evidence_as_entry, evidence_from_entry

PROBLEM_FIELDS = {
    **{name: name for name in ("kind", "keys", "arrays", "features", "label", "maximize")},
    **{name: name for name in ("recall", "recall_given", "version")},
    **{name: name for name in ("day", "continues")},
    "least_overlap": "kinship",
}
"""Each field of a description, with its key in the file."""
ANSWER_FIELDS = [
    field.name
    for field in fields(Answer)
    if field.name not in ("model_state", "evidence", "reports")
]
"""The model state does not wait, for by then the series may have a newer one."""


def as_entry(description: Description, answer: Answer) -> dict[str, Any]:
    evidence = answer.evidence
    answer = replace(answer, audited=evidence is not None, created=answer.created or time.time())
    description = replace(description, keys=list(description.keys), label=str(description.label))
    return {
        "problem": {key: getattr(description, name) for name, key in PROBLEM_FIELDS.items()},
        "answer": {name: getattr(answer, name) for name in ANSWER_FIELDS},
        "reports": [own.as_entry() for own in answer.reports],
        "now": [*Now.read()],
        "evidence": evidence and evidence_as_entry(evidence),
    }


def from_entry(entry: dict[str, Any]) -> tuple[Description, Answer, Now]:
    """The inverse of `as_entry`. What format 2 left waiting lacks the later fields."""
    stored = entry["problem"]
    known = {name: stored[key] for name, key in PROBLEM_FIELDS.items() if key in stored}
    evidence = entry["evidence"] and evidence_from_entry(entry["evidence"])
    reports = list(map(Report.from_entry, entry.get("reports", ())))
    answer = replace(Answer(**entry["answer"]), evidence=evidence, reports=reports)
    now = Now(*map(float, entry.get("now") or [answer.created] * 2))
    return Description(**known), answer, now
