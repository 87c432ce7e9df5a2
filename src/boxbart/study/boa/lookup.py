"""From a name in a grid to the settings that it stands for. A mistake is refused here, before any job."""

from collections.abc import Collection
from importlib import import_module
from typing import Any

from boxbart._boa_names import PENALTIES
from boxbart.study.boa import families
from boxbart.study.boa.keys import FAMILIES, OPTIMIZERS, SELECTIONS, BoaKeys, is_factor
from boxbart.study.boa.named_code import Code
from boxbart.study.errors import suggest

Settings = dict[str, Any]


def penalty(config: BoaKeys, name: Any, also: Collection[str] = ()) -> Settings:
    if is_factor(str(name)) or not _is_added("penalty", name, (*PENALTIES, *also), config.penalties):
        return {}
    config.penalties[name].check_call(f"penalties.{name}", "pool")
    return {"penalty_entry": config.penalties[name]}


def selection(config: BoaKeys, name: Any) -> Settings:
    if not _is_added("selection", name, SELECTIONS, config.selections):
        return {}
    code, key = config.selections[name], f"selections.{name}"
    varies = code.takes(key, "pressure")
    code.check_call(key, "fitness", "rng", by_name=("pressure",) if varies else ())
    # A scheme without a pressure is one cell, however many pressures its grid lists.
    return {"selection_entry": code} | ({} if varies else {"pressure": 1})


def optimizer(config: BoaKeys, name: Any) -> Settings:
    if not _is_added("optimizer", name, OPTIMIZERS, config.optimizers):
        return {}
    config.optimizers[name].check_call(f"optimizers.{name}", by_name=("fitness", "length", "budget", "seed"))
    return {"optimizer_entry": config.optimizers[name]}


def family(config: BoaKeys, name: Any) -> Settings:
    if not _is_added("problem", name, FAMILIES, config.families):
        return {}
    return {"problem_entry": as_code(config.families[name]), "length": config.families[name].length}


def check_instance(config: BoaKeys, name: str, code: Code, length: int, k: int | None) -> None:
    """Whether the family can make an instance with these settings."""
    key, order = f"families.{name}", {} if k is None else {"k": k}
    if name in config.families:
        check = config.families[name].check
    else:
        if code.takes(key, "k") != bool(order):
            raise ValueError(f"problem {name!r} {'takes no' if order else 'needs'} k")
        module = import_module(f"{families.__name__}.{name}")
        check = f"{module.__name__}:check" if hasattr(module, "check") else None
    code.check_call(key, by_name=("length", "seed", *order))
    if check is not None:
        checker = code.model_copy(update={"function": check})
        checker.check_call(f"{key}.check", by_name=("length", *order))
        try:
            checker.load()(length=length, **order)
        except ValueError as error:
            raise ValueError(f"length {length} does not suit problem {name!r}: {error}") from None


def as_code(entry: Code) -> Code:
    """An entry without the settings that have columns of their own."""
    return Code(function=entry.function, parameters=entry.parameters, inputs=entry.inputs)


def _is_added(setting: str, name: Any, ours: Collection[str], added: Collection[str]) -> bool:
    if name not in (known := [*ours, *added]):
        either = "a number of 0 or more, or " * (setting == "penalty")
        raise ValueError(
            f"{setting}: {name!r} is not {either}one of {', '.join(known)}{suggest(name, known)}"
        )
    return name in added
