"""The options of git's commands: all that take a value, and the flags that bear on a verdict."""

_MERGING = (
    "s|strategy= X|strategy-option= S|gpg-sign? cleanup= log? commit squash ff ff-only verify "
    "verify-signatures "
)
_FETCHING = (
    "f|force p|prune P|prune-tags all dry-run upload-pack= depth= deepen= shallow-since= "
    "shallow-exclude= refmap= o|server-option= negotiation-tip= filter= recurse-submodules? "
    "negotiation-include= negotiation-restrict= "
)
_PICKING = (
    "m|mainline= strategy= X|strategy-option= S|gpg-sign? cleanup= empty= n|no-commit "
    "continue abort quit skip"
)
_FROM_FILE = "pathspec-from-file= "
_PATCHING = _FROM_FILE + "U|unified= inter-hunk-context= "
_SWITCHING = "f|force m|merge d|detach t|track? orphan= conflict= guess "
_LISTING = "sort= format= points-at= contains= no-contains= merged= no-merged= "

GRAMMARS = {
    "add": _PATCHING + "A|all u|update n|dry-run N|intent-to-add chmod=",
    "am": "verify n|no-verify abort skip quit show-current-patch? S|gpg-sign? C= p= whitespace= "
    "directory= exclude= include= patch-format= resolvemsg= quoted-cr= empty=",
    "branch": _LISTING + "d|delete D m|move M c|copy C f|force r|remotes a|all l|list v|verbose "
    "t|track? u|set-upstream-to= set-upstream unset-upstream show-current edit-description "
    "delete-merged= forked=",
    "checkout": _SWITCHING + _PATCHING + "b= B= p|patch 2|ours 3|theirs overlay",
    "checkout-index": "f|force a|all prefix= stage= stdin temp",
    "cherry-pick": _PICKING,
    "clean": "f|force n|dry-run i|interactive e|exclude=",
    "clone": "b|branch= o|origin= u|upload-pack= c|config= j|jobs= template= reference= depth= "
    "reference-if-able= shallow-since= shallow-exclude= separate-git-dir= server-option= filter= "
    "bundle-uri= revision= ref-format=",
    "commit": _PATCHING + "m|message= F|file= C|reuse-message= c|reedit-message= t|template= "
    "author= date= fixup= squash= trailer= cleanup= S|gpg-sign? u|untracked-files? a|all amend "
    "i|include verify n|no-verify dry-run short porcelain long z|null",
    "config": "f|file= blob= t|type= default= comment= value= add get get-all get-regexp l|list "
    "unset unset-all remove-section rename-section",
    "diff": "cached|staged name-only quiet exit-code diff-filter=",
    "fetch": _FETCHING + "j|jobs= submodule-prefix= recurse-submodules-default= m|multiple",
    "for-each-ref": _LISTING + "count=",
    "init": "b|initial-branch= template= separate-git-dir= object-format= ref-format=",
    "ls-files": "m|modified o|others d|deleted x|exclude= X|exclude-from=",
    "merge": _MERGING + "m|message= F|file= into-name= abort quit continue",
    "notes": "ref= f|force n|dry-run m|message= F|file= C|reuse-message= c|reedit-message= "
    "s|strategy=",
    "pull": _MERGING + _FETCHING + "r|rebase? j|jobs?",
    "push": "f|force force-with-lease? force-if-includes mirror branches|all tags d|delete prune "
    "n|dry-run verify u|set-upstream o|push-option= repo= exec|receive-pack= recurse-submodules=",
    "read-tree": "reset n|dry-run prefix= index-output= exclude-per-directory=",
    "rebase": "onto= x|exec= s|strategy= X|strategy-option= S|gpg-sign? r|rebase-merges? C= empty= "
    "whitespace= verify root continue skip abort quit edit-todo show-current-patch i|interactive "
    "trailer=",
    "reflog": "expire= expire-unreachable= all n|dry-run",
    "reset": _PATCHING + "soft mixed hard merge keep p|patch",
    "restore": _PATCHING
    + "s|source= S|staged W|worktree p|patch m|merge 2|ours 3|theirs conflict=",
    "revert": _PICKING,
    "rm": _FROM_FILE + "f|force n|dry-run cached",
    "stash": _PATCHING + "m|message= u|include-untracked a|all k|keep-index S|staged p|patch",
    "subtree": "P|prefix= m|message= b|branch= annotate= onto=",
    "switch": _SWITCHING + "c|create= C|force-create= discard-changes",
    "symbolic-ref": "m= d|delete short",
    "tag": _LISTING + "m|message= F|file= u|local-user= cleanup= trailer= d|delete l|list v|verify "
    "f|force",
    "update-ref": "m= stdin",
    "worktree": "b= B= f|force d|detach orphan reason= expire=",
}
# Git never lets an alias take the name of one of its own commands.
HARMLESS = frozenset(
    "annotate archive blame bundle cat-file check-ignore commit-graph count-objects describe "  # noqa: SIM905
    "diff-files diff-index diff-tree format-patch fsck gc grep hash-object help log ls-remote "
    "ls-tree merge-base merge-tree name-rev range-diff rev-list shortlog show status "
    "version".split()
)
