"""The everyday case: the commented lines are fixed, and their neighbours stay."""

import pytest

from anchor_support import Memory, check, in_every_clone, numbered, text_of

pytestmark = in_every_clone

CART = """\
def total(cart, tax):
    prices = [item.price for item in cart]
{}    log.debug("priced %s", cart)
    return amount
"""
SUM = "    amount = sum(prices) * (1 + tax) «\n"

FIXES = {
    "operator": "    amount = sum(prices) * (1 - tax) «\n",
    "call": "    amount = round(math.fsum(prices) * (1 + tax), 2) «\n",
    "rewritten": "    amount = apply_rate(Decimal(0), cart.region) «\n",
    "split": "    net = sum(prices) «\n    rate = 1 + tax «\n    amount = net * rate «\n",
    "loop": "    amount = 0 «\n    for price in prices: «\n        amount += price * tax «\n",
    "wrapped in try": (
        "    try:\n        amount = sum(prices) * (1 + tax) «\n"
        "    except TypeError:\n        raise BadPrice(cart) from None\n"
    ),
    "wrapped in if": "    if prices:\n        amount = sum(prices) * (1 + tax) «\n",
    "guarded and changed": (
        "    if not cart:\n        return 0\n    amount = sum(prices) * (1.0 + tax) «\n"
    ),
    "trailing space": "    amount = sum(prices) * (1 + tax)  «\n",
    "comment added": "    amount = sum(prices) * (1 + tax)  # the rate is a fraction of one «\n",
}


@pytest.mark.parametrize("fix", FIXES)
def test_a_fix_is_edited_and_needs_no_other_file(fix, known):
    assert not check(CART.format(SUM), CART.format(FIXES[fix]), "edited", known).searched


def test_a_guard_above_leaves_the_text_alone(known):
    check(
        CART.format(SUM), CART.format("    if not cart:\n        return 0\n" + SUM), "moved", known
    )


@pytest.mark.parametrize("rest", ["", "\n", "    send_newsletter(users)\n", "    import os\n"])
def test_deleted_or_replaced_by_unrelated_code(rest, known):
    check(CART.format(SUM), CART.format(rest), "outdated", known)


TINY = {
    "last line": ("def add(a, b):\n    return a - b «\n", "def add(a, b):\n    return a + b «\n"),
    "first line": ("def f(x): «\n    return 1\n", "def scale(x, factor=2): «\n    return 1\n"),
    "only line": ("DEBUG = True «\n", "DEBUG = os.environ.get('DEBUG') == '1' «\n"),
    "one word": ("one\ntwo «\nthree\n", "one\nTWO «\nthree\n"),
    "one letter": ("a\nb «\nc\n", "a\nb2 «\nc\n"),
    "spelling": ("one\nrecieve «\nthree\n", "one\nreceive «\nthree\n"),
    "value": ("a = 1\nb = 2 «\nc = 3\n", "a = 1\nb = compute(a) «\nc = 3\n"),
    "result": (
        "def mean(xs):\n    return total / count «\n",
        "def mean(xs):\n    return statistics.fmean(xs) «\n",
    ),
    "placeholder": (
        "try:\n    run()\nexcept OSError:\n    pass «\n",
        "try:\n    run()\nexcept OSError:\n    log.exception('failed') «\n",
    ),
    "bare except": (
        "try:\n    run()\nexcept: «\n    pass\n",
        "try:\n    run()\nexcept (OSError, ValueError) as error: «\n    pass\n",
    ),
    "condition": (
        "def f(xs):\n    if len(xs) == 0: «\n        return None\n",
        "def f(xs):\n    if not xs: «\n        return None\n",
    ),
    "loop to expression": (
        "def f(xs):\n    out = [] «\n    for x in xs: «\n        out.append(x * 2) «\n"
        "    return out\n",
        "def f(xs):\n    out = [x * 2 for x in xs] «\n    return out\n",
    ),
    "middle of a range": (
        "def f(p):\n    h = open(p) «\n    d = h.read() «\n    return d «\n",
        "def f(p):\n    h = open(p) «\n    d = json.load(h) «\n    return d «\n",
    ),
    "with a new import": (
        "def load(text):\n    return eval(text) «\n",
        "import json\n\n\ndef load(text):\n    return json.loads(text) «\n",
    ),
    "with the next line": (
        "def f(db, name):\n    query = 'select * from t where n = ' + name «\n"
        "    return db.run(query)\n",
        "def f(db, name):\n    query = SQL_BY_NAME «\n    return db.run(query, [name])\n",
    ),
    "with every other line": (
        "def area(r):\n    return 3.14 * r * r «\n",
        "def area(r: float) -> float:\n    return math.pi * r**2 «\n",
    ),
    "with a docstring": (
        "def first(items):\n    return items[0] «\n",
        'def first(items):\n    """None if empty.""" «\n    return next(iter(items), None) «\n',
    ),
    "with a new function": (
        "def first(items):\n    return items[0] «\n",
        "def first(items):\n    return pick(items, None) «\n\n\n"
        "def pick(items, default):\n    pass\n",
    ),
    "comment": (
        "x = 1\n# retry forever «\nrun()\n",
        "x = 1\n# Give up after the third retry. «\nrun()\n",
    ),
}


@pytest.mark.parametrize("case", TINY)
def test_fixes_in_tiny_files(case, known):
    check(*TINY[case], "edited", known)


GONE = {
    "file emptied": ("a = 1 «\n", ""),
    "file replaced": ("def f(x):\n    return x + 1 «\n", "import sys\nprint(sys.argv)\n"),
    "function replaced": (
        "import os\n\ndef add(a, b):\n    return a + b «\n\nmain()\n",
        "import os\n\ndef greet(name):\n    return 'hi ' + name\n\nmain()\n",
    ),
    "twin stays": (
        "def a():\n    work()\n    return True\n\ndef b():\n    rest()\n    return True «\n",
        "def a():\n    work()\n    return True\n",
    ),
    "sibling import": ("import os\nimport re «\nimport sys\n", "import os\nimport sys\n"),
    "unrelated line": ("a = 1\nb = 2 «\nc = 3\n", "a = 1\nprint('hello')\nc = 3\n"),
}


@pytest.mark.parametrize("case", GONE)
def test_gone_from_tiny_files(case, known):
    check(*GONE[case], "outdated", known)


@pytest.mark.parametrize("template", ["line {}", "value_{} = compute({})", "check(table, row, {})"])
@pytest.mark.parametrize("count", [3, 5, 12])
class TestNearIdenticalLines:
    def places(self, old, new, known):
        files = Memory({"f": text_of(old)}, {"f": text_of(new)}, known)
        placements = [files.locate("f", n) for n in range(1, len(old) + 1)]
        return [None if p.state == "outdated" else (p.state, *p.lines) for p in placements]

    def test_each_line_deleted(self, template, count, known):
        old = numbered(count, template)
        for gone in range(1, count + 1):
            expected = [("exact", n, n) for n in range(1, gone)]
            expected += [None, *(("moved", n, n) for n in range(gone, count))]
            assert self.places(old, old[: gone - 1] + old[gone:], known) == expected

    def test_each_line_edited(self, template, count, known):
        old = numbered(count, template)
        for line in range(1, count + 1):
            new = [text + " is fixed now" * (n == line) for n, text in enumerate(old, 1)]
            expected = [("edited" if n == line else "exact", n, n) for n in range(1, count + 1)]
            assert self.places(old, new, known) == expected

    def test_two_adjacent_lines_edited(self, template, count, known):
        old = numbered(count, template)
        new = [old[0], old[1] + " fixed", old[2] + " fixed", *old[3:]]
        assert self.places(old, new, known)[1:3] == [("edited", 2, 2), ("edited", 3, 3)]

    def test_one_edited_and_the_next_deleted(self, template, count, known):
        old = numbered(count, template)
        new = [old[0], old[1] + " fixed", *old[3:]]
        assert self.places(old, new, known)[1:3] == [("edited", 2, 2), None]

    def test_a_block_deleted(self, template, count, known):
        old = numbered(count + 8, template)
        assert self.places(old, old[:1] + old[9:], known)[1:9] == [None] * 8

    def test_a_commented_block_deleted(self, template, count, known):
        old = numbered(count + 8, template)
        files = Memory({"f": text_of(old)}, {"f": text_of(old[:3] + old[7:])}, known)
        assert files.locate("f", 4, 7).state == "outdated"

    def test_first_line_moved_to_the_end(self, template, count, known):
        old = numbered(count, template)
        assert self.places(old, old[1:] + old[:1], known)[0] == ("moved", count, count)
