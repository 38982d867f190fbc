"""Spells keyword arguments as the command line's options, which the library then reads and checks."""

from collections.abc import Mapping
from os import PathLike
from typing import Any

import numpy as np

# The options that are given once for each item of a list. Other lists are joined by commas.
REPEATED = ("post", "disable", "layers")
# What joins the items of the options that use no comma.
SEPARATORS = {"size": "x", "look_at": ":"}


def words_of(options: Mapping[str, Any]) -> list[str]:
    """One word for each value, such as `--max-depth=8`. True gives a bare option, and False or None leaves it out."""
    words = []
    for name, value in options.items():
        option = "--" + name.replace("_", "-")
        if value is None or isinstance(value, bool | np.bool_):
            words += [option] if value else []
        elif isinstance(value, Mapping):
            words += [f"{option}={key}={text_of(item)}" for key, item in value.items()]
        elif name in REPEATED and is_list(value):
            words += [f"{option}={text_of(item)}" for item in value]
        else:
            words.append(f"{option}={text_of(value, SEPARATORS.get(name, ','))}")
    return words


def is_list(value: Any) -> bool:
    """Whether a value has items, other than letters."""
    return np.iterable(value) and not isinstance(value, str | bytes | PathLike)


def text_of(value: Any, separator: str = ",") -> str:
    """A value as the command line spells it."""
    if is_list(value):
        return separator.join(text_of(item) for item in value)
    return str(value).lower() if isinstance(value, bool | np.bool_) else str(value)
