"""A request, tokenised once. `english.parser.parse` makes it, and every later stage reads it."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from functools import cached_property
from itertools import starmap
from typing import Any, NamedTuple, TypeVar

T = TypeVar("T")

BREAK = ","  # how any punctuation that ends a clause is read


class Span(NamedTuple):
    """A stretch of the request, by character."""

    start: int
    end: int

    def holds(self, offset: int) -> bool:
        return self.start <= offset < self.end


def offsets_in(spans: Iterable[Span]) -> set[int]:
    """For asking of many tokens whether any of the spans holds them."""
    return set().union(*starmap(range, spans))


class Value(NamedTuple):
    """A stretch that is data, and no part of the request's meaning. `text` includes any quotation marks."""

    start: int
    end: int
    kind: str  # one of placeholders.VALUE_KINDS
    text: str


class Part(Enum):
    """What a token is."""

    WORD = auto()
    BREAK = auto()
    SYMBOL = auto()  # other punctuation, such as "=" or "("
    VALUE = auto()
    OBJECT = auto()  # the name of one of the product's objects, or a placeholder for one


class Polarity(Enum):
    """How a token stands to negation."""

    PLAIN = auto()
    NEGATOR = auto()  # "not", "except", "instead of"
    NEGATED = auto()  # from a negator to the end of its clause
    PROHIBITION = auto()  # "please do not", "no need to": words that open a clause about what not to do
    FORBIDDEN = auto()  # the rest of that clause


class TextToken(NamedTuple):
    """A unit of meaning. "Isn't" is two tokens with the same offsets, and a date or a name is one."""

    part: Part
    word: str  # folded; `<kind>` for a value or an object; BREAK for a break
    start: int
    end: int
    value: Value | None = None
    polarity: Polarity = Polarity.PLAIN


class Word(NamedTuple):
    """A word as it was typed, inside a value or not, with the signs that it may be a name."""

    start: int
    end: int  # before any possessive ending
    text: str
    key: str  # folded, without apostrophes
    value: str  # the kind of value that it is part of, if any
    possessive: bool
    capital: bool  # capitalised, where the rest of the sentence shows that this means something
    opens: bool  # first in its clause, politeness aside
    clause: int
    in_catalog: bool
    known: bool  # a word of the catalogue, or of everyday speech
    empty: bool  # a small word that names nothing


class Remembering:
    """A text that keeps what is worked out about it, since each candidate tool asks again."""

    _worked_out: dict[Hashable, Any]

    def once(self, work: Callable[..., T], *arguments: Hashable) -> T:
        """`work(self, *arguments)`, run only the first time."""
        key = (work, arguments)
        if key not in self._worked_out:
            self._worked_out[key] = work(self, *arguments)
        result: T = self._worked_out[key]
        return result


@dataclass(frozen=True)
class Sentence(Remembering):
    """Immutable. Offsets always refer to the whole of `text`, in a part of the sentence too."""

    text: str
    span: Span
    tokens: tuple[TextToken, ...]
    words: tuple[Word, ...]
    dictation: int | None = None  # where the text starts that the user dictates: "... saying we are closed"
    _worked_out: dict[Hashable, Any] = field(default_factory=dict, init=False, repr=False, compare=False)

    @property
    def said(self) -> str:
        return self.text[self.span.start : self.span.end]

    @cached_property
    def spoken(self) -> tuple[TextToken, ...]:
        """The tokens that carry the request's meaning: no symbols, single breaks, and dictation as one value."""
        spoken: list[TextToken] = []
        for token in self.tokens:
            if self.dictation is not None and token.start >= self.dictation:
                return (*spoken, TextToken(Part.VALUE, "<quoted>", token.start, self.span.end))
            repeats = token.part is Part.BREAK and (not spoken or spoken[-1].part is Part.BREAK)
            if token.part is not Part.SYMBOL and not repeats:
                spoken.append(token)
        return tuple(spoken[:-1] if spoken and spoken[-1].part is Part.BREAK else spoken)

    @cached_property
    def with_placeholders(self) -> str:
        """The words with `<kind>` for each object, as an encoder or an author's ranker is given them."""
        pieces, at = [], self.span.start
        for token in self.tokens:
            if token.part is Part.OBJECT:
                pieces += [self.text[at : token.start], token.word]
                at = token.end
        return "".join([*pieces, self.text[at : self.span.end]])

    def place_at(self, offset: int) -> int:
        """The place among `tokens` of the last one that starts at or before this offset."""
        return bisect_right(self.tokens, offset, key=lambda token: token.start) - 1

    def typed(self, token: TextToken) -> str:
        return self.text[token.start : token.end]

    def part(self, span: Span) -> Sentence:
        """The same object each time, so that what is worked out about it is kept too."""
        return self.once(Sentence._part, span)

    def _part(self, span: Span) -> Sentence:
        tokens = tuple(token for token in self.tokens if span.holds(token.start))
        words = tuple(word for word in self.words if span.holds(word.start))
        dictates = self.dictation is not None and span.holds(self.dictation)
        return Sentence(self.text, span, tokens, words, self.dictation if dictates else None)

    def with_objects(self, names: Iterable[tuple[Span, str]]) -> Sentence:
        """The sentence with one token for each name, given with its kind. A quoted text stays a value."""
        tokens = list(self.tokens)
        for count, (span, kind) in enumerate(names):
            covered = [place for place, token in enumerate(tokens) if token.start < span.end and span.start < token.end]
            if not covered:
                continue
            first, last = tokens[covered[0]], tokens[covered[-1]]
            if first.word == "<quoted>" and (count or span.end - span.start < first.end - first.start - 2):
                continue
            start, end = min(span.start, first.start), max(span.end, last.end)
            tokens[covered[0] : covered[-1] + 1] = [
                TextToken(Part.OBJECT, f"<{kind}>", start, end, None, first.polarity)
            ]
        return replace(self, tokens=tuple(tokens))
