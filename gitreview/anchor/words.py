"""Words that mean much the same in any programming language."""

# They stand before a declaration's name, and say nothing of which one it is.
MODIFIERS = frozenset(
    "abstract async export final internal override private protected pub public static void".split()  # noqa: SIM905
)
# Any two pieces of code or English may share them.
FILLER = MODIFIERS | frozenset(
    """
    a an and are as at await be bool break by case catch class const continue def do elif else end
    err except false finally fn for from func function get if import in int is it let new nil none
    not null of on or pass raise return self str string that the then this throw to true try var
    was we while with yield
    """.split()  # noqa: SIM905
)
# A statement that starts with one of these has the same job whatever follows.
ROLES = frozenset({"return", "raise", "throw", "yield", "if", "elif", "while", "except", "catch"})
# A block that begins with one of these is no declaration.
CONTROL = ROLES | {"else", "for", "switch", "try", "with"}
