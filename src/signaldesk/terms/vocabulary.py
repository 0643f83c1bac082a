"""Aliases and stop words: what a keyword counts as."""

from collections.abc import Iterable
from functools import cached_property
from typing import Self

from pydantic import BaseModel, ConfigDict

from signaldesk.core.text import fingerprint, term_key


class AliasFault(ValueError):
    def __init__(self, alias: str, message: str) -> None:
        super().__init__(message)
        self.alias = alias


class Vocabulary(BaseModel):
    model_config = ConfigDict(frozen=True)

    # Pairs of an alias and the name that it stands for, which may be an alias in turn.
    aliases: list[tuple[str, str]] = []
    stopwords: list[str] = []

    @cached_property
    def names(self) -> dict[str, str]:
        """By key, the final name of every alias and of every name. Raises `AliasFault`."""
        step: dict[str, str] = {}
        spelt = {term_key(name): name for _, name in self.aliases}
        for alias, name in self.aliases:
            # An alias of its own term only chooses the spelling.
            if term_key(alias) != term_key(name) and term_key(step.setdefault(term_key(alias), name)) != term_key(name):
                raise AliasFault(alias, f"'{alias}' is an alias of both '{step[term_key(alias)]}' and '{name}'")
        names = {key: name for key, name in spelt.items() if key not in step}
        for alias, _ in self.aliases:
            chain = {term_key(alias): alias}
            while (key := next(reversed(chain))) not in names:
                name = step[key]
                if term_key(name) in chain:
                    raise AliasFault(alias, f"the aliases form a cycle: {' -> '.join([*chain.values(), name])}")
                chain[term_key(name)] = name
            names |= dict.fromkeys(chain, names[key])
        return names

    def checked(self) -> Self:
        _ = self.names
        return self

    @cached_property
    def _stopped(self) -> frozenset[str]:
        return frozenset(map(term_key, self.stopwords))

    @cached_property
    def _spellings(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for pair in self.aliases:
            found.setdefault(self.key(pair[0]), []).extend(pair)
        return found

    @property
    def revision(self) -> str:
        return fingerprint(sorted(self.names.items()), sorted(self._stopped))

    def name(self, term: str) -> str:
        return self.names.get(term_key(term), term)

    def key(self, term: str) -> str:
        return term_key(self.name(term))

    def is_stopped(self, term: str) -> bool:
        return term_key(term) in self._stopped or self.key(term) in self._stopped

    def tidy(self, terms: Iterable[str]) -> dict[str, str]:
        """By key, each term once under its name, without stop words."""
        tidied: dict[str, str] = {}
        for term in terms:
            if (key := self.key(term)) and not self.is_stopped(term):
                tidied.setdefault(key, self.name(term))
        return tidied

    def with_aliases(self, terms: Iterable[str]) -> list[str]:
        """The terms, then every other way to say them, since a title or a rule may use any."""
        given = list(terms)
        others = (word for term in given for word in self._spellings.get(self.key(term), ()))
        return list(dict.fromkeys([*given, *others]))
