"""A Core statement as the driver takes it. Going through `Connection.execute` would be a third of a `status`."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

from sqlalchemy import Dialect, Executable


@lru_cache(maxsize=256)
def _compiled(statement: Any, dialect: Dialect) -> tuple[Any, dict[str, Any]]:
    compiled = statement.compile(dialect=dialect)
    return compiled, compiled.params


def compiled(statement: Executable, dialect: Dialect, values: Mapping[str, Any]) -> tuple[str, Sequence[Any]]:
    compiled, defaults = _compiled(statement, dialect)
    if compiled.post_compile_params or compiled.literal_execute_params:
        expanded = compiled.construct_expanded_state(values)
        return expanded.statement, expanded.positional_parameters
    return compiled.string, [values[name] if name in values else defaults[name] for name in compiled.positiontup]
