"""Read a shell line. `parse` is a pure function, and takes any text.

tree-sitter-bash misreads what agents write all day, often without reporting an error: words after
a redirection, a here-document that is piped on, two pairs of backquotes. So simple commands are
cut out here, and the grammar is given the operators and keywords between them.
"""

import re

from gitreview.guard.shell import structure
from gitreview.guard.shell.structure import PATTERN_END, Token
from gitreview.guard.shell.syntax import UNKNOWN, Command, Node, Redirect, Text, Word, bare
from gitreview.guard.shell.word_reader import WordReader

_SPACE = re.compile(r"(?:[ \t\r]+|\\\n)*(?:#[^\n]*)?")
_OPERATOR = re.compile(r"&&|\|\||;;&?|;&|\|&|\([ \t]*\)|&(?!>)|[;|()\n]")
_REDIRECT = re.compile(r"(\d{0,4})(<<<|<<-?|&>>?|>>|>\||[<>]&|<>|[<>](?!\())")
_CLOSERS = ("}", "fi", "done", "esac", ")")
_KEYWORDS = ("if", "then", "elif", "else", "while", "until", "do", "{", "!", *_CLOSERS)


def parse(text: str) -> Node:
    """Raises `TooComplex`, and nothing else."""
    return _Reader(text.replace(UNKNOWN, "")).script()


class _Reader(WordReader):
    def script(self, inside: bool = False) -> Node:
        tokens: list[Token] = []
        brackets = 0
        while self._skip_space():
            last = tokens[-1] if tokens else ";"
            is_complete = isinstance(last, Command) or last in (*_CLOSERS, "in _")
            if last == "in _" and not self.sees((";", "\n")):
                tokens.append(";")
            elif self.takes("\n"):
                self.here_documents(inside)
                tokens += [";"] * is_complete
            elif last in ("in", ";;") and not self.sees("esac"):
                tokens += [self._patterns(), PATTERN_END]
            elif self.sees("((") and (sum_ := self.arithmetic(self.at)):
                tokens.append(Command([(Text("let", False),), (sum_,)]))
            elif operator := _OPERATOR.match(self.text, self.at):
                self.at = operator.end()
                sign = operator[0]
                if sign == ")" and inside and not brackets:
                    break
                brackets += (sign == "(") - (sign == ")")
                if sign in (";;", ";;&", ";&"):
                    tokens[-1:] = [";;"] if last == ";" else [last, ";;"]
                else:
                    tokens.append({"|&": "|"}.get(sign, "()" if sign[1:].endswith(")") else sign))
            else:
                tokens += self._statement(follows_group=last in _CLOSERS)
        return structure.assemble(tokens)

    def _skip_space(self) -> bool:
        """Whether anything is left."""
        if space := _SPACE.match(self.text, self.at):
            self.at = max(self.at, space.end())
        return not self.ended

    def _next_word(self) -> Word:
        self._skip_space()
        return self.word()

    def _statement(self, follows_group: bool) -> list[Token]:
        if _REDIRECT.match(self.text, self.at):
            command = self._command([])
            return [">", command] if follows_group else [command]
        first = self.word()
        name = bare(first)
        if name in _KEYWORDS:
            return [name]
        if name in ("time", "coproc") and self._skip_space() and not self.sees("-"):
            return []
        if name in ("for", "select"):
            self._skip_space()
            if self.sees("((") and (sum_ := self.arithmetic(self.at)):
                return ["for", Command([(sum_,)]), "in _"]
            variable = self.word()
            self._skip_space()
            header = Command([variable]) if self.sees("do") else self._command([variable])
            return ["for", header, "in _"]
        if name == "case":
            subject = Command([self._next_word()])
            self._next_word()
            return ["case", subject, "in"]
        if name == "function":
            return ["function", Command([self._next_word()]), ""]
        return [self._test(first) if name == "[[" else self._command([first])]

    def _command(self, words: list[Word]) -> Command:
        command = Command(words)
        while self._skip_space():
            if match := _REDIRECT.match(self.text, self.at):
                self.at = match.end()
                command.redirects.append(self._redirect(match[1], match[2]))
            elif word := self.word():
                words.append(word)
            else:
                break
        return command

    def _redirect(self, descriptor: str, operator: str) -> Redirect:
        redirect = Redirect(descriptor, operator, self._next_word())
        if operator in ("<<", "<<-"):
            texts = [part for part in redirect.target if isinstance(part, Text)]
            delimiter = "".join(part.text for part in texts)
            self.awaited.append((redirect, delimiter, any(part.quoted for part in texts)))
        return redirect

    def _test(self, first: Word) -> Command:
        """Within `[[ ]]`, operators are words."""
        words = [first]
        while bare(words[-1]) != "]]" and self._skip_space():
            words.append(self.word() or self._sign())
        return Command(words)

    def _patterns(self) -> Command:
        words = []
        while self._skip_space() and not self.takes(")"):
            if word := self.word():
                words.append(word)
            elif not self.sees(")"):
                self.at += 1
        return Command(words)

    def _sign(self) -> Word:
        size = 2 if self.sees(("&&", "||")) else 1
        self.at += size
        return (Text(self.text[self.at - size : self.at], True),)
