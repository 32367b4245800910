"""Arrange simple commands into lists, pipelines, loops and the like, with tree-sitter-bash."""

from __future__ import annotations

from functools import cache

from gitreview.guard.shell import syntax
from gitreview.guard.shell.syntax import Block, Command, Node

TYPE_CHECKING = False
if TYPE_CHECKING:
    import tree_sitter

Token = Command | str
PATTERN_END = " )"
# The parser's time grows with the square of a broken line's length.
_MAX_TOKENS = 1000


def assemble(tokens: list[Token]) -> Node:
    """What the grammar rejects is read as all its commands, one after the other."""
    if len(tokens) <= _MAX_TOKENS and any(isinstance(t, str) and t != ";" for t in tokens):
        outline = " ".join(t if isinstance(t, str) else f"c{n}" for n, t in enumerate(tokens))
        root = _parser().parse(f"{outline}\n".encode()).root_node
        if not root.has_error:
            builder = _Builder(tokens)
            try:
                tree = builder.node(root, 0)
            except (ValueError, IndexError):
                pass
            else:
                if builder.placed == sum(isinstance(token, Command) for token in tokens):
                    return tree
    return Block([token for token in tokens if isinstance(token, Command)])


@cache
def _parser() -> tree_sitter.Parser:
    import tree_sitter
    import tree_sitter_bash

    return tree_sitter.Parser(tree_sitter.Language(tree_sitter_bash.language()))


class _Builder:
    """Raises ValueError or IndexError at a shape that it does not know."""

    def __init__(self, tokens: list[Token]) -> None:
        self._tokens = tokens
        self.placed = 0

    def command(self, node: tree_sitter.Node) -> Command:
        token = self._tokens[int((node.text or b"").strip()[1:])]
        if not isinstance(token, Command):
            raise ValueError(token)
        self.placed += 1
        return token

    def block(self, nodes: list[tree_sitter.Node], depth: int) -> Node:
        items: list[Node] = []
        for node in nodes:
            if node.is_named:
                items.append(self.node(node, depth + 1))
            elif node.type == "&":
                items[-1] = syntax.Subshell(items[-1])
        return items[0] if len(items) == 1 else Block(items)

    def node(self, node: tree_sitter.Node, depth: int) -> Node:
        if depth > syntax.MAX_DEPTH:
            raise syntax.TooComplex
        children, named = node.children, node.named_children
        match node.type:
            case "command":
                return self.command(node)
            case "program" | "compound_statement" | "do_group" | "else_clause":
                return self.block(children, depth)
            case "subshell":
                return syntax.Subshell(self.block(children, depth))
            case "negated_command":
                return syntax.Not(self.block(children, depth))
            case "list":
                return self._chain(node, depth)
            case "pipeline":
                stages = [self.node(stage, depth + 1) for stage in named]
                if isinstance(stages[0], syntax.Not):
                    return syntax.Not(syntax.Pipeline([stages[0].body, *stages[1:]]))
                return syntax.Pipeline(stages)
            case "if_statement":
                return self._conditional(children, depth)
            case "while_statement":
                condition = self.block(children[:-1], depth)
                return syntax.While(condition, self.node(children[-1], depth + 1))
            case "for_statement":
                return syntax.For(self.command(named[0]).words, self.node(named[-1], depth + 1))
            case "case_statement":
                arms = [
                    (self.command(arm.children[0]).words, self.block(arm.children[1:], depth))
                    for arm in named[1:]
                ]
                return syntax.Case(self.command(named[0]).words[0], arms)
            case "function_definition":
                name = syntax.bare(self.command(named[0]).words[0])
                return syntax.Function(name, self.node(named[1], depth + 1))
            case "redirected_statement":
                redirects = self.command(named[1].children[-1]).redirects
                return syntax.Redirected(self.node(named[0], depth + 1), redirects)
        raise ValueError(node.type)

    def _chain(self, node: tree_sitter.Node, depth: int) -> Node:
        rest = []
        while node.type == "list":
            node, operator, right = node.children
            rest.append((operator.type, self.node(right, depth + 1)))
        return syntax.Chain(self.node(node, depth + 1), rest[::-1])

    def _conditional(self, nodes: list[tree_sitter.Node], depth: int) -> Node:
        kinds = [node.type for node in nodes]
        then = kinds.index("then")
        clauses = (n for n, kind in enumerate(kinds) if kind in ("elif_clause", "else_clause"))
        end = next(clauses, len(nodes))
        if kinds[end : end + 1] == ["elif_clause"]:
            otherwise = self._conditional([*nodes[end].children, *nodes[end + 1 :]], depth + 1)
        else:
            otherwise = self.block(nodes[end:], depth)
        return syntax.If(
            self.block(nodes[:then], depth), self.block(nodes[then:end], depth), otherwise
        )
