"""The last few results, kept so that opening a tab does not resample or fit again."""

import threading
from collections import OrderedDict
from collections.abc import Callable
from typing import Concatenate, ParamSpec, TypeVar, cast

from metacog_core.analyses.result import Result
from metacog_core.store.selection import Selection

_Options = ParamSpec("_Options")
_Result = TypeVar("_Result", bound=Result)

_MOST_KEPT = 12
_kept: OrderedDict[object, Result] = OrderedDict()
_lock = threading.Lock()


def remembered(
    analysis: Callable[Concatenate[Selection, _Options], _Result],
    selection: Selection,
    /,
    *options: _Options.args,
    **named: _Options.kwargs,
) -> _Result:
    key = (analysis, selection.identity, repr((options, named)))
    with _lock:
        result = _kept.pop(key, None)
    result = result or analysis(selection, *options, **named)
    with _lock:
        _kept[key] = result
        while len(_kept) > _MOST_KEPT:
            _kept.popitem(last=False)
    return cast(_Result, result)
