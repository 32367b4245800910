"""Code that looks like the commented lines, and lines that no longer look like themselves."""

from anchor_support import BLOB, EXCERPT, check, in_every_clone

TEST = """\
#[test]
fn {}() {{
    let mut oven = Oven::new();{}
    oven.{};
    assert!(oven.door().is_shut());
}}

"""


@in_every_clone
def test_a_deleted_function_does_not_pass_to_an_earlier_sister(known):
    kept = "use bakery::Oven;\n\n" + TEST.format("starts_cold", "", "wait()")
    check(kept + TEST.format("holds_steam", " «", "spray(water)"), kept, "outdated", known)


def test_an_unchanged_line_wins_over_a_new_sister_in_its_old_place():
    top = "class Press {\n  void reset() {\n    plate = Plate.BLANK;\n  }\n\n"
    method = "  int inkFor{}(int page) {{{}\n    int ink = measureCoverage(page{});\n"
    method += "    return ink;\n  }}\n\n"
    old = top + method.format("Page", " «", "") + "}\n"
    new = top + method.format("PageDraft", "", ", true") + method.format("Page", " «", ", false")
    check(old, new + "}\n", "moved", EXCERPT)


@in_every_clone
def test_a_line_that_was_edited_as_it_was_joined_to_its_neighbour(known):
    text = "void moor(Boat *boat)\n{{\n  lower(anchor);\n{}  log_arrival(harbour);\n}}\n"
    old = "  schedule_cleanup(registry,\n      (void(*)(Dock*,void*))releaseBerth, ticket); «\n"
    new = "  schedule_cleanup(registry, releaseBerth, ticket); «\n"
    check(text.format(old), text.format(new), "edited", known)


def test_a_rewritten_body_follows_its_rewritten_head():
    text = (
        "int take(Tray *t, Bun *out)\n{{\n{}    copy(out, t->rack + t->next);\n    return 0;\n}}\n"
    )
    old = "    if (t->next >= t->count)\n        return -1; «\n"
    new = "    if (buns_left(t) < 2)\n        return TRAY_EMPTY; «\n"
    check(text.format(old), text.format(new), "edited", BLOB)
