"""No parser is involved, so any language and any encoding should do."""

import pytest

from anchor_support import Memory, check, in_every_clone

pytestmark = in_every_clone

CASES = {
    "javascript reformatted": (
        """
        function load(id) {
          const url = base + id
          return fetch(url, {method: 'GET', cache: 'no-store'}).then(r => r.json()) «
        }
        """,
        """
        function load(id) {
            const url = base + id;
            return fetch(url, { «
                method: "GET",
                cache: "no-store",
            }).then((r) => r.json()); «
        }
        """,
        "edited",
    ),
    "go repeated error check": (
        """
        func Open(p string) error {
        \tf, err := os.Open(p)
        \tif err != nil {
        \t\treturn err
        \t}
        \t_, err = f.Stat()
        \tif err != nil {
        \t\treturn err «
        \t}
        \treturn nil
        }
        """,
        """
        func Open(p string) error {
        \tif err := valid(p); err != nil {
        \t\treturn err
        \t}
        \tf, err := os.Open(p)
        \tif err != nil {
        \t\treturn err
        \t}
        \t_, err = f.Stat()
        \tif err != nil {
        \t\treturn fmt.Errorf("stat %s: %w", p, err) «
        \t}
        \treturn nil
        }
        """,
        "edited",
    ),
    "go closing brace": (
        """
        func a() int {
        \treturn 1
        }

        func b() int {
        \treturn 2
        } «
        """,
        """
        func a() int {
        \treturn 1
        }

        func b() int {
        \tcount++
        \treturn 2 + count
        } «

        func c() int {
        \treturn 3
        }
        """,
        "moved",
    ),
    "brace of a deleted function": (
        "func a() {\n\tfirst()\n}\n\nfunc b() {\n\tsecond()\n} «\n\nfunc c() {\n\tthird()\n}\n",
        "func a() {\n\tfirst()\n}\n\nfunc c() {\n\tthird()\n}\n",
        "outdated",
    ),
    "java methods swapped": (
        """
        class Account {
            void deposit(long cents) {
                requireOpen(); «
                balance += cents;
            }

            void withdraw(long cents) {
                requireOpen();
                requireFunds(cents);
                balance -= cents;
            }
        }
        """,
        """
        class Account {
            void withdraw(long cents) {
                requireOpen();
                requireFunds(cents);
                balance -= cents;
            }

            void deposit(long cents) {
                requireOpen(); «
                balance += cents;
            }
        }
        """,
        "moved",
    ),
    "java condition opens a block": (
        'void f() {\n  if (name == "x") { «\n    run();\n  }\n}\n',
        'void f() {\n  if ("x".equals(name)) { «\n    run();\n  }\n}\n',
        "edited",
    ),
    "a statement gains a block": (
        "function f(xs) {\n  if (xs.length) run(xs); «\n  done();\n}\n",
        "function f(xs) {\n  if (xs.length) { «\n    run(xs);\n  } «\n  done();\n}\n",
        "edited",
    ),
    "yaml value among equal keys": (
        """
        web:
          image: nginx
          replicas: 1
        worker:
          image: app
          replicas: 1 «
        """,
        """
        cache:
          image: redis
          replicas: 1
        web:
          image: nginx
          replicas: 1
        worker:
          image: app
          replicas: 4 «
        """,
        "edited",
    ),
    "yaml section deleted": (
        "web:\n  image: nginx\n  replicas: 1\nworker:\n  image: app\n  replicas: 1 «\n",
        "web:\n  image: nginx\n  replicas: 1\n",
        "outdated",
    ),
    "markdown rewrapped": (
        """
        # Install

        Download the archive, unpack it and put the program on your path. «

        # Use
        """,
        """
        # About

        A small tool.

        # Install

        Download the archive, unpack it «
        and put the binary on your path. «

        # Use
        """,
        "edited",
    ),
    "markdown sentence replaced": (
        "# Notes\n\nThe cache is cleared at midnight. «\n\n# End\n",
        "# Notes\n\nThe logo is in the press kit.\n\n# End\n",
        "outdated",
    ),
    "japanese prose": (
        "# 概要\n\nこの関数は合計を返します。 «\n\n以上\n",
        "# 概要\n\nこの関数は税込みの合計金額を返します。 «\n\n以上\n",
        "edited",
    ),
    "blank line": (
        "import os\n «\ndef f():\n    return 1\n\ndef g():\n    return 2\n",
        "import re\n\nimport os\n «\ndef f():\n    return 3\n\ndef g():\n    return 2\n",
        "moved",
    ),
    "blank line deleted": (
        "import os\n «\ndef f():\n    return 1\n\ndef g():\n    return 2\n",
        "import os\ndef f():\n    return 1\n\ndef g():\n    return 2\n",
        "outdated",
    ),
    "blank ends of a range": (
        "a = 1\n «\nlimit = 10\n «\nb = 2\n",
        "a = 1\n «\nlimit = 20\n «\nb = 2\n",
        "edited",
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_languages(case, known):
    check(*CASES[case], known)


def test_line_endings_and_a_byte_order_mark_are_no_change(known):
    files = Memory({"f": b"a\nb\nc\n"}, {"f": b"\xef\xbb\xbfa\r\nb\r\nc"}, known)
    assert files.locate("f", 1, 3)[:3] == ("exact", "f", (1, 3))


def test_an_edit_in_a_crlf_file(known):
    files = Memory({"f": b"a\r\nsize = 1\r\nc\r\n"}, {"f": b"z\r\na\r\nsize = 2\r\nc\r\n"}, known)
    assert files.locate("f", 2)[:3] == ("edited", "f", (3, 3))


def test_text_that_is_not_utf8(known):
    old = "début\nprix du café = 1\nfin de la liste\n".encode("latin-1")
    files = Memory({"f": old}, {"f": b"\xff\n" + old.replace(b"1", b"2")}, known)
    assert files.locate("f", 1)[:3] == ("moved", "f", (2, 2))
    assert files.locate("f", 2)[:3] == ("edited", "f", (3, 3))


@pytest.mark.parametrize("edited", ["f0(", "f4999(", "nothing"])
def test_a_minified_line(edited, known):
    line = "".join(f"function f{n}(a){{return a+{n}}}" for n in range(5000))
    new = f"// banner\n{line.replace(edited, 'g(')}\n"
    state = "moved" if edited == "nothing" else "edited"
    assert Memory({"f": f"{line}\n"}, {"f": new}, known).locate("f", 1)[:3] == (state, "f", (2, 2))
