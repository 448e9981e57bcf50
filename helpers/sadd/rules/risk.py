"""/pir2's risk flags, and the least review and testing that they call for."""

from dataclasses import dataclass

from sadd.messages import N_, _

MEANINGS = {
    "a": N_("an API schema field is renamed or removed"),
    "b": N_("generated code must be regenerated"),
    "c": N_("golden or snapshot tests are affected"),
    "d": N_("a generated type changes"),
    "e": N_("5 or more controller or handler sites change"),
    "f1": N_("business logic changes"),
    "f2": N_("behaviour changes at many sites"),
    "f3": N_("the API's behaviour changes"),
}
_IMPLIES = (("f2", "e"), ("f3", "a"), ("a", "c"), ("b", "c"), ("e", "f2"), ("a", "f3"))


@dataclass(frozen=True)
class Risk:
    """`flags` maps each flag that is on to its evidence."""

    flags: dict[str, str]

    @property
    def destructive(self) -> bool:
        return not self.flags.keys().isdisjoint("abcde")

    @property
    def behaviour(self) -> bool:
        return any(flag.startswith("f") for flag in self.flags)

    @property
    def golden_check(self) -> bool:
        return self.destructive

    @property
    def full_suite(self) -> bool:
        return self.destructive and self.behaviour


def derive(judged: dict[str, str]) -> Risk:
    flags = dict(judged)
    for cause, effect in _IMPLIES:
        if cause in flags:
            flags.setdefault(effect, _("follows from {flag}").format(flag=cause))
    return Risk(dict(sorted(flags.items())))
