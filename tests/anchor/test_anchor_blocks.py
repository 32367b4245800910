"""The commented line changed along with those around it, often next to code much like it."""

from anchor_support import BLOB, check, in_every_clone

SIGNATURE = """\
fn moor(
    boat: Boat,{}
    berth: Berth,
    nights: u32
) -> Fee;{}
"""
JOINED = "fn moor(boat: Boat, berth: Berth, nights: u32) -> Fee; «\n"
SISTER = """
fn moor_all(
    boat: Boat,
    berth: Berth,
    tenders: Vec<Boat>,
    crew: Crew
) -> Fee;
"""
TOP = "use harbour::prelude;\nuse tariff::summer;\n\n// What a stay costs.\n"


@in_every_clone
def test_a_joined_parameter_stays_off_a_signature_that_is_still_wrapped(known):
    check(TOP + SIGNATURE.format(" «", "") + SISTER, TOP + JOINED + SISTER, "edited", known)


@in_every_clone
def test_a_joined_closing_line_takes_in_no_more_lines(known):
    check(TOP + SIGNATURE.format("", " «") + SISTER, TOP + JOINED + SISTER, "edited", known)


def test_the_block_around_edited_lines_was_taken_away():
    old = "prepare()\nmodule.exports = {\n  Kiln,\n  Glaze, «\n  Wheel,\n}\nfinish()\n"
    new = (
        "prepare()\nexports.Kiln = Kiln\nexports.Glaze = Glaze «\nexports.Wheel = Wheel\nfinish()\n"
    )
    check(old, new, "edited", BLOB)


def test_a_directive_at_the_margin_does_not_end_a_block():
    text = "int weigh(Parcel *p)\n{{\n  prepare(p);\n{}  return grams;\n}}\n"
    old = "  grams = p->base\n    + p->wrap * LAYERS «\n    + p->label;\n#ifdef FRAGILE\n#endif\n"
    new = "  grams = p->base\n    + p->label;\n"
    new += "#ifdef FRAGILE\n  grams += p->wrap * LAYERS; «\n#endif\n"
    check(text.format(old), text.format(new), "edited", BLOB)


@in_every_clone
def test_the_only_condition_among_rewritten_lines_follows_the_only_new_one(known):
    text = "int pour(Jug *jug)\n{{\n    rinse(cup);\n{}    tilt(jug, cup);\n    wipe(jug);\n}}\n"
    old = "    if (level >= brim) «\n        return -1;\n"
    new = "    if (!has_room(target, 2)) «\n        goto spill;\n"
    check(text.format(old), text.format(new), "edited", known)


ROUTE = """\
def {}(parcel):
    label = printer.label_for(parcel)
    label.stamp(clock.today())
    parcel.weight = {}
    van = {}
    van.load(parcel)
    ledger.record(parcel, van)
    return van
"""


@in_every_clone
def test_an_edit_in_place_wins_over_a_sister_with_the_whole_excerpt(known):
    weight, van = "scales.read(parcel)", "depot.next_van(parcel.zone)"
    sister = ROUTE.format("send", weight, van)
    old = ROUTE.format("resend", weight, van + " «")
    new = ROUTE.format("resend", "scales.read(parcel, tare)", "depot.first_van(parcel.zone) «")
    check(sister + old, sister + new, "edited", known)


SURVEY = """\
    probe.lower(tank, depth)
    outcome = probe.measure(tank, depth, {0})
    log.write("the reading of {0} in the tank is " + outcome){1}
    probe.rinse(tank)
    probe.dry(cloth)
    rack.hang(probe)
"""


@in_every_clone
def test_equal_lines_win_over_nearly_equal_ones_that_are_closer_to_the_old_line(known):
    old = SURVEY.format("salt", "") + SURVEY.format("iron", " «") + SURVEY.format("lime", "")
    new = "    stir()\n" * 5 + old.replace('"', "'")
    check("def survey(tank):\n" + old, "def survey(tank):\n" + new, "edited", known)
