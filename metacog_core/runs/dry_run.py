"""A plan's questions as they will be asked, without asking them."""

import pandas as pd

from metacog_core.runs.plan import Plan, Task
from metacog_core.runs.protocols.prompts import fill


def questions_as_asked(plan: Plan) -> pd.DataFrame:
    """The message that holds each question in each format and combination, in the first repeat."""
    rows = [
        {
            "item": task.question.id,
            "condition": task.format,
            "prompt": _prompt(plan, task),
            "key": task.question.answer,
            **{name: plan.levels_of(task)[name] for name in plan.crossed},
        }
        for task in plan.tasks
        if task.repeat == 1 and task.model == plan.models[0]
    ]
    return pd.DataFrame(rows)


def _prompt(plan: Plan, task: Task) -> str:
    prompts = plan.prompts_of(task)
    texts = (prompts[path[-1].name] for path in plan.requests_of(task))
    template = next(text for text in texts if "{question}" in text)
    settings = plan.arms[task.arm].for_prompts
    penalty = f"{settings.penalties[0]:g}"
    return fill(template, task.question, task.options, settings.language, penalty=penalty)
