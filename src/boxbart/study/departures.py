"""What a run left out of the full protocol or changed in it, in sentences."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from boxbart.study.config import Config, Design
from boxbart.study.designs import matches, missing_libraries, settings_of
from boxbart.study.wording import counted, level_name, listed, phrase

Settings = list[dict[str, Any]]


class Departures(NamedTuple):
    """Both are empty if the design follows the protocol."""

    of_config: str
    of_installation: str

    def __str__(self) -> str:
        return " ".join(filter(None, self))


def departures(config: Config, protocol: Config, name: str) -> Departures:
    absent = missing_libraries(config, name)
    return Departures(
        " ".join(_from_config(config, protocol, name)),
        " ".join(f"{library} is not installed, so its runs are missing." for library in absent),
    )


def _from_config(config: Config, protocol: Config, name: str) -> Iterator[str]:
    if name not in protocol.designs:
        return
    ours, full = list(settings_of(config, name)), list(settings_of(protocol, name))
    if not ours:
        yield from ["It was not run."] * bool(full)
        return
    design = config.designs[name]
    yield from _replicates(config, design, ours, protocol.designs[name].replicates)
    if full:
        yield from _settings(config, design, ours, full)
    methods = {settings.get("method") for settings in ours}
    changed = [m.label for key, m in protocol.methods.items() if key in methods and m != config.methods[key]]
    if changed:
        yield f"The parameters of {listed(changed)} differ from the protocol's."


def _replicates(config: Config, design: Design, ours: Settings, wanted: int) -> Iterator[str]:
    if design.replicates != wanted:
        yield f"It has {counted(design.replicates, 'replicate')} instead of {wanted}."
    for fewer in design.fewer:
        if fewer.replicates < design.replicates and (where := _matched(config, ours, fewer.where)):
            yield f"Settings with {listed(where)} have only {counted(fewer.replicates, 'replicate')}."


def _settings(config: Config, design: Design, ours: Settings, full: Settings) -> Iterator[str]:
    cuts, changes = [], []
    for key in dict.fromkeys(key for settings in full + ours for key in settings):
        kept, wanted = _levels(config, ours, key), _levels(config, full, key)
        lost = [level for level in wanted if level not in kept]
        if added := [level for level in kept if level not in wanted]:
            instead = f" instead of {listed(level_name(key, level) for level in lost)}" * bool(lost)
            changes.append(phrase(key, added, "and") + instead)
        elif lost:
            cuts.append(phrase(key, lost))
    # A rule on one setting removes a whole level, which is named above.
    for rule in design.skip:
        if len(rule) > 1 and (picked := _matched(config, full, rule)):
            cuts.append(f"{picked[0]} {'' if 'method' in rule else 'together '}with {listed(picked[1:])}")
    if len(ours) < len(full):
        yield f"It runs {len(ours):,} of the protocol's {len(full):,} settings."
    if changes:
        yield f"It uses {'; '.join(changes)}."
    if cuts:
        yield f"It leaves out {'; '.join(cuts)}."


def _matched(config: Config, settings: Settings, rule: dict[str, Any]) -> list[str]:
    """The levels that the rule picks out, with the method first. Empty if it matches nothing."""
    if not (matched := [one for one in settings if matches(config, one, rule)]):
        return []
    keys = sorted(rule, key=lambda key: key != "method")
    return [phrase(key, _levels(config, matched, key)) for key in keys]


def _levels(config: Config, settings: Settings, key: str) -> list[Any]:
    levels = {str(one[key]): one[key] for one in settings if key in one}
    if key == "method":
        return [config.methods[name].label if name in config.methods else name for name in levels]
    return list(levels.values())
