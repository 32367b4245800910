"""The shell reader, against bash itself and against any text at all."""

import shutil
import subprocess
import time
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gitreview.guard.grammar import GRAMMARS, HARMLESS
from gitreview.guard.shell.flow import Shell
from gitreview.guard.shell.options import Options
from gitreview.guard.shell.reading import parse
from gitreview.guard.shell.scope import YES, Result
from gitreview.guard.shell.syntax import TooComplex

# `show` only prints its arguments, so bash may run these.
LINES = [
    r"""show a "b c" 'd  e' f\ g "" $'h\ti' "j\"k" "l\m" n"o"'p'""",
    'x="a b"; show $x "$x" ${x}c "${none:-d e}" ${x:+set}',
    'p=a/b/c.tar.gz; show ${p##*/} ${p#*/} ${p%.*} ${p%%.*} ${p//./-}; show "${p/b/x}"',
    'a=(1 "2 3"); a+=(4); show "${a[@]}" ${a[1]} $a',
    "show {a,b}{c,d} '{e,f}' {} @{u} HEAD@{1} x{,.bak}",
    "show *.txt '*.txt' *.none [ab].txt .h*",
    "show `echo a` `echo b` $(echo $(echo c)) \"$(echo 'd)' )\"",
    "show a 2>/dev/null b </dev/null c # d",
    "show a\\\nb \\\n c\n\\show d#e",
    "show \"$(cat <<'E'\nit's (1) `x`\nE\n)\" last",
    'x=1; show "$(cat <<-E | cat\n\t$x \\$x\n\tE\n)"',
    "cat <<A >/dev/null <<B; show a\nshow no\nA\nshow no\nB\nshow b",
    "true && show a || show b; false && show c || show d; ! false | true || show e",
    "if false; then show a; elif [ a = a ]\nthen\n show b\nelse show c; fi",
    "for x in a 'b c'\ndo show $x; [ $x = a ] && continue; show late; done",
    "case ab in\n x|y) show a;;\n (a*) show b\n;;\n *) show c\nesac; show d",
    'show "$(case a in a) echo in;; esac)"',
    'f()\n{ show "$@" $1; return; show no; }; function g { f x y; }; g',
    "x=a; (x=b; show $x); { x=c; } | cat; show $x; { x=d; }; show $x",
    "printf '%s\\n' a 'b c' | while read -r x y; do show \"$x\" \"$y\"; done",
    "while read x; do show $x; done < <(echo a; echo b)",
    'read a b <<< \'1 2 3\'; show "$a" "$b"',
    "eval 'x=1; show $x' 2; export y=\"3 4\"; show $y; exit; show no",
    "[[ a == b || -z a ]] ; true &&\n\n show a |\n cat",
]
PIECES = [
    *"""( ) (( )) { } [[ ]] $( ${ $(( ` ' " \\ $' ; ;; & && | || < > << <<- <<< <( = x=( # ! * ,
    if then elif else fi for in do done while case esac function time f() E x $x $@ ${x/ ${x#
    git eval sh -c xargs env read cd echo printf""".split(),  # noqa: SIM905
    *"\n\n    \t\0\ud800",
]


class Recorder(Shell):
    def __init__(self, cwd):
        super().__init__(str(cwd), {}, time.monotonic() + 60)
        self.shown = ""

    def program(self, call):
        if call.name != "show":
            return super().program(call)
        self.shown += "".join(f"<{arg}>" for arg in call.argv[1:]) + "\n"
        return Result(YES, "")


@pytest.mark.parametrize("line", LINES)
def test_it_finds_the_arguments_that_bash_passes(line, tmp_path, unavailable):
    if not shutil.which("bash"):
        unavailable("bash is not installed")
    for name in ("a.txt", "b.txt", ".hidden"):
        (tmp_path / name).touch()
    script = f"exec 3>&1; show() {{ printf '<%s>' \"$@\" >&3; echo >&3; }}\n{line}"
    recorder = Recorder(tmp_path)

    recorder.run(parse(line))

    assert recorder.shown == subprocess.check_output(
        ["bash", "-c", script], cwd=tmp_path, text=True
    )


@settings(max_examples=500)
@given(
    st.lists(st.sampled_from(PIECES) | st.text(max_size=2), max_size=30), st.sampled_from(["", " "])
)
def test_any_text_is_read_or_called_too_complex(pieces, gap):
    with suppress(TooComplex):
        assert isinstance(Recorder("/nonexistent").run(parse(gap.join(pieces))), Result)


@pytest.mark.parametrize("opener", ["$(", '"$(', "${x:-", "x=(", "<(", "$(cat <<E\n"])
def test_deep_nesting_is_refused(opener):
    with pytest.raises(TooComplex):
        parse(opener * 5000)


@pytest.mark.parametrize("filler", ["a | ", "a && ", "( ", "if ", "fi; ", "a\n"])
def test_the_last_command_of_a_huge_or_broken_line_is_still_found(filler, tmp_path):
    recorder = Recorder(tmp_path)
    recorder.run(parse(filler * 5000 + "show last"))
    assert recorder.shown == "<last>\n"


def test_braces_that_multiply_into_nothing_come_to_an_end(tmp_path):
    recorder = Recorder(tmp_path)
    recorder.run(parse("echo " + "{,}" * 100 + "; show last"))
    assert recorder.shown == "<last>\n"


@pytest.mark.parametrize(
    "line",
    [
        "echo a >f;" + "cat <f >>f;" * 25,
        f"echo {'a' * 5000} | xargs -Ix echo {'x' * 5000}",
        f"x={'a' * 100_000}; echo" + " $x" * 200,
    ],
    ids=["file", "xargs", "arguments"],
)
def test_a_text_that_outgrows_its_line_is_refused(line, tmp_path):
    with pytest.raises(TooComplex):
        Recorder(tmp_path).run(parse(line))


# The options of these only shape what is printed.
QUERIES = {"diff", "for-each-ref", "ls-files"}
# Git does not mark these with `=`, though they take a value unless they come last.
UNMARKED = ("merged", "contains", "points-at", "file")


@pytest.mark.parametrize("command", sorted(GRAMMARS.keys() - QUERIES - {"subtree"}))
def test_the_grammar_agrees_with_git_on_which_options_take_a_value(command, repo):
    words = {"stash": ["push"], "worktree": ["add"], "notes": ["add"], "reflog": ["expire"]}
    listed = repo.git(command, *words.get(command, []), "--git-completion-helper")
    for option in listed.partition(" -- ")[0].split():
        if option.startswith("--") and not option.endswith(UNMARKED):
            operands = Options(GRAMMARS[command], [option.removesuffix("="), "value"]).operands
            assert operands == ([] if option.endswith("=") else ["value"]), option


def test_no_alias_can_hide_behind_a_command_taken_for_harmless(repo):
    assert set(repo.git("--list-cmds=builtins").split()) >= HARMLESS
