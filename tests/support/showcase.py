"""A team's review with something of every kind in it, for pictures and for checks of screens."""

import gitreview

from sandbox import AVERAGE, CART, GUARDED, Repo

SHIPPING = "".join(
    f'def to_{place}(weight):\n    """The price of a parcel."""\n'
    f"    return {n + 3} + weight * 0.{n + 2}\n\n\n"
    for n, place in enumerate(["spain", "france", "norway", "japan", "chile", "kenya", "canada"])
).rstrip()
DISCOUNT = '''\
"""Discount codes."""

CODES = {"WELCOME": 0.1, "STAFF": 0.25}


def discounted(amount, code):
    return amount * (1 - CODES[code])
'''
PLAN = """\
# Discount codes

A customer types one code at checkout. It is taken off **before** tax, so that
the receipt adds up.

## Steps

1. Add `lib/discount.py`, with the known codes.
2. Pass the tax rate to `with_tax`.
   - Keep the default, so that no caller changes.
3. Show the saving on the receipt.

| Code | Saving | Who |
|---|--:|---|
| `WELCOME` | 10% | A first order |
| `STAFF` | 25% | Employees |

```python
with_tax(discounted(total(items), code))
```
"""
LOGO = (
    '<svg xmlns="http://www.w3.org/2000/svg" width="120" height="120">\n'
    '<circle cx="60" cy="60" r="{}" fill="{}"/>\n</svg>\n'
)
DESCRIPTION = """\
Take discount codes at checkout

Customers can type one code for each order.

- `discounted` applies a code before tax
- `with_tax` takes the rate, for orders from abroad
"""


def build(folder):
    """Ada's clone and Bob's. He has asked her to review `discounts`, and she is half way."""
    bob = Repo.init(folder / "bob").used_by("Bob").write("README.md", "# Shop\n")
    bob.write("lib/cart.py", CART).write("lib/shipping.py", f"{SHIPPING}\n")
    bob.write("lib/coupons.py", "COUPONS = {}\n").write("tests/test_cart.py", "import lib.cart\n")
    bob.write("static/logo.svg", LOGO.format(40, "teal")).commit("Add the cart")
    origin = bob.clone("origin.git", "--bare")
    bob.git("remote", "add", "origin", origin.path.as_uri())
    bob.git("fetch", "--quiet")
    ada = origin.clone("shop").used_by("Ada")

    bob.git("switch", "--quiet", "--create", "discounts")
    bob.git("rm", "--quiet", "lib/coupons.py")
    bob.write("lib/discount.py", DISCOUNT).write("plans/discounts.md", PLAN)
    bob.write("tests/test_cart.py", "import lib.cart\nimport lib.discount\n")
    bob.commit("Replace coupons with discount codes")
    bob.replace("lib/cart.py", "with_tax(amount)", "with_tax(amount, rate=TAX_RATE)")
    bob.replace("lib/cart.py", "(1 + TAX_RATE)", "(1 + rate)")
    bob.replace("lib/shipping.py", "9 + weight", "12 + weight").write(
        "poetry.lock", "version = 1\n"
    )
    bob.write("static/logo.svg", LOGO.format(55, "tomato")).commit("Let the tax rate vary")
    bob.api.request("ada@example.com", message=DESCRIPTION)

    ada.api.fetch()
    ada.api.checkout("discounts")
    empty = ada.api.comment(
        "lib/cart.py", lines=12, body="This divides by zero for an **empty** cart."
    )
    gone = ada.api.comment("lib/shipping.py", lines=33, body="Is this rise meant to be here?")
    ada.api.submit("request_changes", "Nearly there. One crash to fix first.")
    ada.api.push()

    bob.api.fetch()
    bob.replace("lib/cart.py", AVERAGE, GUARDED).commit("Guard the average")
    gitreview.open(bob.path, agent="claude").address(empty.id, "`average([])` returns 0 now.")
    bob.api.resolve(gone.id, body="Yes, the carrier raised it.")
    bob.api.request()

    ada.api.fetch()
    ada.git("merge", "--quiet", "--ff-only", "origin/discounts")
    ada.api.comment(
        "lib/discount.py",
        lines=7,
        body="An unknown code should take nothing off.",
        suggest="    return amount * (1 - CODES.get(code, 0))",
        draft=True,
    )
    ada.api.viewed("lib/coupons.py")
    return ada, bob
