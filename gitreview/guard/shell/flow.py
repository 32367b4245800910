"""Follow a line's control flow.

State is carried along the likely way, on which commands succeed. Each other way that cannot be
ruled out is followed too, on a copy of the state that is then dropped.
"""

from collections.abc import Callable
from fnmatch import fnmatchcase

from gitreview.guard.shell import syntax
from gitreview.guard.shell.commands import Commands
from gitreview.guard.shell.scope import LIKELY, NO, YES, Refusal, Result
from gitreview.guard.shell.syntax import UNKNOWN, Node, bare

Undo = Callable[[], None]
_MAX_TURNS, _MAX_OUTPUT = 200, 1 << 20


class Shell(Commands):
    refusals = 0
    """Above zero on a way that is only reached if a command that should fail succeeds."""

    def checkpoint(self) -> Undo:
        """A function that brings the present state back, once."""
        scope, files = self.scope.copy(), dict(self.written_texts)

        def undo() -> None:
            vars(self.scope).update(vars(scope))
            self.written_texts = files

        return undo

    def run(self, node: Node) -> Result:
        self.check_time()
        if self.scope.leaving:
            return Result(LIKELY, "")
        match node:
            case syntax.Command():
                return self.command(node)
            case syntax.Block():
                return _joined([self.run(item) for item in node.items])
            case syntax.Chain():
                return self._chain(node)
            case syntax.Pipeline():
                return self._pipeline(node)
            case syntax.Not():
                result = self.run(node.body)
                return Result(-result.status, result.output)
            case syntax.Subshell():
                return self.within(self.scope.copy(), node.body)
            case syntax.If():
                status = self.run(node.condition).status
                taken, other = (node.then, node.otherwise)[:: 1 if status > 0 else -1]
                if status not in (YES, NO):
                    self._aside(other)
                return self._given(status, taken)
            case syntax.While():
                return self._while(node)
            case syntax.For():
                return self._for(node)
            case syntax.Case():
                return self._case(node)
            case syntax.Function():
                self.scope.functions[node.name] = node.body
            case syntax.Redirected():
                outer = self.scope.stdin
                self.scope.stdin, targets = self.redirect(node.redirects)
                result = self.run(node.body)
                self.scope.stdin = outer
                return self.deliver(result, targets)
        return Result()

    def _given(self, status: int, node: Node) -> Result:
        """Follow a node that is reached by a condition with this status."""
        is_doubtful = status not in (YES, NO)
        self.undecided_conditions += is_doubtful
        result = self.run(node)
        self.undecided_conditions -= is_doubtful
        if is_doubtful and result.status in (YES, NO):
            return Result(result.status // 2, result.output)
        return result

    def _aside(self, node: Node, since: Undo | None = None) -> None:
        undo = self.checkpoint()
        if since:
            since()
        doubts, self.undecided_conditions = self.undecided_conditions, 0
        self.run(node)
        self.undecided_conditions = doubts
        undo()

    def _chain(self, chain: syntax.Chain) -> Result:
        links = [("", chain.first), *chain.rest]
        results: list[Result] = []
        status, before = YES, None
        for at, (operator, node) in enumerate(links):
            # If a link fails, what follows `||` starts from the state before that link.
            is_tried = at + 1 < len(links) and links[at + 1][0] == "||"
            since, before = before, self.checkpoint() if is_tried else None
            if (status > 0) != (operator == "||"):
                results.append(self._given(status, node))
                status = results[-1].status
            elif status not in (YES, NO):
                is_refused = isinstance(results[-1], Refusal)
                self.refusals += is_refused
                self._aside(node, since)
                self.refusals -= is_refused
        return Result(status, _joined(results).output)

    def _pipeline(self, pipeline: syntax.Pipeline) -> Result:
        result = Result(LIKELY, self.scope.stdin)
        for stage in pipeline.stages:
            scope = self.scope.copy()
            scope.stdin = result.output
            result = self.within(scope, stage)
        return result

    def _turn(self, status: int, body: Node, results: list[Result]) -> bool:
        """Whether the loop goes on."""
        results.append(Result(LIKELY, self._given(status, body).output))
        leaving = self.scope.leaving
        if leaving in ("break", "continue"):
            self.scope.leaving = ""
        return leaving in ("", "continue")

    def _while(self, loop: syntax.While) -> Result:
        """A loop goes round once, unless it is reading lines that are known."""
        results: list[Result] = []
        for turn in range(_MAX_TURNS + 1):
            if turn == _MAX_TURNS:
                self.scope.stdin = UNKNOWN
            stdin = self.scope.stdin
            status = self.run(loop.condition).status
            is_reading = self.scope.stdin != stdin
            if turn and not is_reading:
                break
            if not self._turn(status if is_reading else LIKELY, loop.body, results):
                break
        return _joined(results)

    def _for(self, loop: syntax.For) -> Result:
        values = self.expander.fields(loop.header[2:]) if loop.header[1:] else self.scope.args[1:]
        name = bare(loop.header[0]) if loop.header else ""
        if len(values) > _MAX_TURNS or not name:
            values[_MAX_TURNS:] = [UNKNOWN]
        results: list[Result] = []
        for value in values:
            self.scope.variables[name] = [value]
            if not self._turn(YES, loop.body, results):
                break
        return _joined(results)

    def _case(self, case: syntax.Case) -> Result:
        subject = self.expander.text(case.subject)
        for words, body in case.arms:
            patterns = [self.expander.pattern(word) for word in words]
            if UNKNOWN in subject + "".join(patterns):
                self._aside(body)
            elif any(fnmatchcase(subject, pattern) for pattern in patterns):
                return self.run(body)
        return Result()


def _joined(results: list[Result]) -> Result:
    is_short = sum(len(result.output) for result in results) < _MAX_OUTPUT
    output = "".join(result.output for result in results) if is_short else UNKNOWN
    return Result(results[-1].status if results else LIKELY, output)
