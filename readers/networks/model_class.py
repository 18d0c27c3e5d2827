"""`--model net.py:Net`: the user's own class, which runs because they named it."""

import re
import runpy
import sys
from collections.abc import Mapping
from contextlib import redirect_stdout
from pathlib import Path

import numpy as np

from fooled.core.extras import needs_extra
from fooled.readers.networks.plain_weights import plain_weights, used

with needs_extra("torch"):
    import torch

# What DataParallel, AveragedModel and torch.compile put into the names of the weights.
WRAPPERS = re.compile(r"(?<![^.])(module|_orig_mod)\.")


def module_with_weights(model: str, arrays: Mapping[str, np.ndarray]) -> torch.nn.Module:
    """Every array must find its place in the module, and every place its array."""
    module = _built(model)
    places = {WRAPPERS.sub("", key): key for key in used(module.state_dict())}
    for weights in used(arrays), plain_weights(arrays):
        found = _without_prefix({WRAPPERS.sub("", key): a for key, a in weights.items()}, places)
        if found.keys() == places.keys():
            break
    else:
        extra, missing = sorted(found.keys() - places), sorted(places - found.keys())
        why = f"it has no {missing[0]!r}" if missing else f"{extra[0][:80]!r} has no place"
        raise ValueError(f"The file does not fit {model}: {why}.")
    try:
        state = {places[key]: torch.tensor(array) for key, array in found.items()}
        module.load_state_dict(state, strict=False)  # only counters may be missing by now
    except (RuntimeError, TypeError) as error:
        why = str(error).split("\n\t")[:2][-1]
        raise ValueError(f"The file does not fit {model}: {why}") from None
    return module


def _without_prefix(
    arrays: dict[str, np.ndarray], places: Mapping[str, str]
) -> dict[str, np.ndarray]:
    """A trainer that holds the network as an attribute puts its name before every key."""
    first = next(iter(arrays), "")
    for end in [0, *(dot.end() for dot in re.finditer(r"\.", first[:500]))]:
        if {first[:end] + place for place in places} == arrays.keys():
            return {key[end:]: array for key, array in arrays.items()}
    return arrays


def _built(model: str) -> torch.nn.Module:
    file, _, name = str(model).rpartition(":")
    if not (file.endswith(".py") and name.isidentifier()):
        raise ValueError(f"Name the model as FILE.py:Class, such as net.py:Net, not {model!r}.")
    if not (path := Path(file).expanduser().resolve()).is_file():
        raise ValueError(f"There is no file {file!r}.")
    if str(path.parent) not in sys.path:
        sys.path.append(str(path.parent))  # for the files that it imports, in workers too
    with redirect_stdout(sys.stderr):  # what it prints must not end up in a command's JSON
        try:
            names = runpy.run_path(str(path))
        except (Exception, SystemExit) as error:
            raise ValueError(
                f"Importing {file} failed: {error!r}. If it is a script, put its work under "
                'if __name__ == "__main__".'
            ) from error
        if name not in names:
            raise ValueError(f"{file} defines no {name}.")
        try:
            module = names[name] if isinstance(names[name], torch.nn.Module) else names[name]()
        except Exception as error:
            raise ValueError(
                f"{name}() failed: {error!r}. If it needs arguments, name a function that gives "
                "them and returns the module."
            ) from error
    if not isinstance(module, torch.nn.Module):
        raise ValueError(f"{name}() gives a {type(module).__name__}, not a torch.nn.Module.")
    return module
