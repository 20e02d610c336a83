"""Parse a run of tokens once, for as long as the text around it gives the same answers."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, cast

from derivations.reading.grammar.parser import Context, parse
from derivations.reading.grammar.syntax import Node
from derivations.reading.markup.tokens import Tokens

MOST_REMEMBERED = 400
_Answer = tuple[str, tuple[Any, ...], dict[str, Any], bool]


class _Recorder:
    def __init__(self, context: Context) -> None:
        self.context = context
        self.answers: list[_Answer] = []

    def __getattr__(self, question: str) -> Callable[..., bool]:
        def ask(*args: Any, **options: Any) -> bool:
            answer = getattr(self.context, question)(*args, **options)
            if (
                not isinstance(args[0], str)
                or (question, args, options, answer) not in self.answers
            ):
                self.answers.append((question, args, options, answer))
            return answer

        return ask


class Trees:
    def __init__(self) -> None:
        # Each entry holds on to its tokens, so that their id is not given to others.
        self._known: dict[int, tuple[Tokens, list[_Answer], Node]] = {}

    def parse(self, tokens: Tokens, context: Context) -> Node:
        if known := self._known.get(id(tokens)):
            _, answers, tree = known
            if all(getattr(context, q)(*args, **options) == a for q, args, options, a in answers):
                return tree
        if len(self._known) > MOST_REMEMBERED:
            self._known.clear()
        recorder = _Recorder(context)
        tree = parse(tokens, cast(Context, recorder))
        self._known[id(tokens)] = tokens, recorder.answers, tree
        return tree
