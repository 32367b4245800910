// Played by test_vscode.py: node vscode_scenarios.cjs SCENARIO ADDRESS FOLDER

const assert = require("node:assert/strict");
const fs = require("node:fs");
const path = require("node:path");
const { Driver } = require("./vscode_driver.cjs");

const CART = "lib/cart.py";
const AVERAGE = "return total(items) / len(items)";
const GONE = { state: "hidden" };

const scenarios = {
  async loop(code) {
    const { page } = code;
    await code.sidebar("There are no reviews yet");
    await code.openFile("cart.py", AVERAGE);

    const box = await code.beginComment(AVERAGE);
    await code.type(box, "This **divides** by zero.");
    await code.press(box, "Comment");
    const listed = await code.until(() => code.review("list").threads[0]);
    assert.deepEqual([listed.file, listed.range], [CART, { startLine: 12, endLine: 12 }]);
    assert.equal(listed.body, "This **divides** by zero.");
    const thread = code.thread("by zero");
    await thread.locator(".comment-body strong", { hasText: "divides" }).waitFor();
    await box.waitFor(GONE);

    code.review("reply", listed.id, "--agent", "claude", "--ask", "-m", "Return 0, or raise?");
    await code.thread("Return 0, or raise?").waitFor();
    await code.thread("claude (for Ada)").waitFor();

    // What is being typed outlasts a reply, and the code moving.
    await code.type(thread, "Return 0, ");
    code.review("reply", listed.id, "--agent", "claude", "--ask", "-m", "Either is easy.");
    await code.thread("Either is easy.").waitFor();
    const block = /def average.*\n.*\n\n\n/;
    code.rewrite(CART, (text) =>
      text.replace(block, "").replace("def total", `${block.exec(text)}$&`),
    );
    await code.row(/^7: This divides/).waitFor();
    await code.until(() => code.isUnder(thread, AVERAGE));
    // Changes on both sides reach the editor as one, which takes in the thread's line.
    code.rewrite(
      CART,
      (text) => text.replace("cart.", `cart${", and more".repeat(9)}.`) + "# End\n",
    );
    await code.line("and more").waitFor();
    await code.until(() => code.isUnder(thread, AVERAGE));
    await code.type(thread, "please.");
    await code.screenshot("thread");
    await code.press(thread, "Reply");
    const comments = () => code.review("show", listed.id).comments;
    assert.equal((await code.until(() => comments()[3])).body, "Return 0, please.");

    // Only one's own comments can be edited, and an empty save changes nothing.
    const first = thread.locator(".review-comment").first();
    const editButtons = thread.getByRole("button", { name: "Edit", includeHidden: true });
    await code.until(async () => (await editButtons.count()) === 2);
    for (const text of ["", "An empty cart divides by zero."]) {
      await first.hover();
      await code.press(first, "Edit");
      await first.locator(".monaco-editor").click();
      await page.keyboard.press("Control+A");
      await page.keyboard.press("Delete");
      await page.keyboard.insertText(text);
      await first.getByRole("button", { name: "Save" }).click();
      await first.locator(".monaco-editor").waitFor(GONE);
      assert.equal(comments()[0].body, text || listed.body);
    }
    await code.thread("(edited)").waitFor();

    code.rewrite(CART, (text) => text.replace(block, ""));
    await code.thread("[outdated]").waitFor();
    await code.thread(/It was left on:.*len\(items\)/s).waitFor();
    await code.row("[outdated]").waitFor();
    await code.screenshot("outdated");
    await code.press(thread, "Resolve");
    await thread.waitFor(GONE);
    assert.deepEqual(code.review("list").threads, []);
  },

  async buffers(code) {
    const { page } = code;
    const hostile = [
      "Look: ![pixel](https://images.invalid/a.png) ![b][c] <img src=https://images.invalid/d>",
      "<b>raw</b> [run](command:workbench.action.closeAllEditors) `List<T>`",
      "[c]: https://images.invalid/c.png",
    ];
    const untrusted = code.review("comment", `${CART}:3`, "-m", hostile.join("\n\n"));
    const suggest = ["--suggest", `    ${AVERAGE} if items else 0`];
    const suggestion = code.review("comment", `${CART}:12`, "-m", "Guard it.", ...suggest);
    await code.sidebar("Guard it.");
    await code.row("Guard it.").click();
    await code.thread("pixel").waitFor();
    const active = "img, b, a[data-href^='command:'], a[href^='command:']";
    assert.equal(await code.thread("pixel").locator(".comment-body").locator(active).count(), 0);
    await code.thread("<b>raw</b> run List<T>").waitFor();
    await code.screenshot("suggestion");

    // A thread that someone resolves under a half-typed reply waits for it.
    await code.type(code.thread("pixel"), "Not so fast.");
    code.review("resolve", untrusted.id, "--agent", "claude");
    await code.thread("kept while you type").waitFor();
    await code.press(code.thread("pixel"), "Reply");
    await code.thread("new since it was resolved").waitFor();
    await code.press(code.thread("pixel"), "Resolve");
    await code.thread("pixel").waitFor(GONE);

    // Unsaved lines move the threads, and take a comment by selection.
    const saved = code.read(CART);
    await code.line("Shopping cart").click();
    await page.keyboard.press("Control+Home");
    await page.keyboard.insertText("import math\n");
    // A thread that arrives meanwhile does not take the keyboard.
    code.review("comment", `${CART}:7`, "--agent", "claude", "-m", "No need for a list.");
    await code.thread("No need for a list.").waitFor();
    await page.keyboard.insertText("import os\n");
    await code.row(/^14: Guard it/).waitFor();
    await page.keyboard.press("Control+Shift+Home");
    await code.command("Add Review Comment");
    const box = code.thread("Start discussion");
    await code.type(box, "Are these used?");

    // A refusal keeps the text.
    code.git("config", "user.email", "");
    await code.press(box, "Comment");
    await code.see(".notification-toast", "git config --global user.name").waitFor();
    await code.screenshot("refusal");
    await code.dismiss();
    code.git("config", "user.email", "ada@example.com");
    await code.press(box, "Comment");
    const made = await code.until(() => code.review("list").threads[2]);
    assert.deepEqual([made.body, made.snapshot], ["Are these used?", "import math\nimport os"]);
    await box.waitFor(GONE);

    await code.press(code.thread("Guard it."), "Apply Suggestion");
    await code.until(() => code.review("show", suggestion.id).outcome === "addressed");
    assert.equal(code.read(CART), saved);
    await code.line("import math").click();
    await page.keyboard.press("Control+S");
    const both = `import math\nimport os\n${saved.replace(AVERAGE, "$& if items else 0")}`;
    await code.until(() => code.read(CART) === both);
    await code.press(code.thread("Guard it."), "Reopen");
    await code.until(() => code.review("show", suggestion.id).outcome === null);
  },

  async sidebar(code) {
    const { page } = code;
    const { id } = code.review("comment", `${CART}:12`, "-m", "Handle the empty list.");
    code.review("address", id, "--agent", "claude", "-m", "It returns 0 now.");
    code.review("comment", "-m", "Please add tests.");
    const active = () => code.review("status").name;
    const dialog = page.locator(".monaco-dialog-box");

    await code.sidebar("12: Handle the empty list.");
    await code.row("Please add tests.").click();
    await code.thread("Please add tests.").waitFor();
    await code.openFile("README.md", "Shop");
    await code.command("Comment on the Whole File");
    const box = code.thread("Start discussion");
    await code.type(box, "Say how to install it.");
    await code.press(box, "Comment");
    await box.waitFor(GONE);
    await code.thread("Say how to install it.").waitFor();
    const { file, range } = code.review("list").threads[2];
    assert.deepEqual([file, range], ["README.md", null]);
    await code.screenshot("file-thread");
    await code.row("Handle the empty list.").click();
    await code.see(".statusbar-item", "Ln 12, Col 1").waitFor();
    await code.insist(
      () =>
        code
          .row("Handle the empty list.")
          .locator(".monaco-tl-twistie.collapsed")
          .click({ timeout: 2000 }),
      code.row("claude (for Ada): It returns 0 now."),
    );

    await code.command("New Review");
    const input = page.locator(".quick-input-box input");
    await code.until(async () => /^review-\d{4}-\d\d-\d\d$/.test(await input.inputValue()));
    await input.fill("second pass");
    await input.press("Enter");
    await code.row(/second pass.*active/).waitFor();
    assert.equal(active(), "second pass");
    await code.thread("Handle the empty list.").waitFor(GONE);

    // The threads of a review that is not active can be resolved and reopened too.
    await code.row(/main.*3 open/).click();
    await code.rowAction("Handle the empty list.", "Resolve");
    await code.row(/Handle the empty list.*resolved/).waitFor();
    await code.screenshot("sidebar");
    await code.rowAction("Handle the empty list.", "Reopen");
    await code.row(/main.*3 open/).waitFor();

    await code.row("Handle the empty list.").click();
    await code.press(dialog, "Switch");
    await code.thread("Handle the empty list.").waitFor();
    assert.equal(active(), "main");
    await code.rowAction("second pass", "Make Active");
    await code.row(/second pass.*active/).waitFor();
    await code.command("Switch Review");
    await code.see(".quick-input-list .monaco-list-row", /main.*3 open/).click();
    await code.row(/main.*active/).waitFor();

    await code.rowAction("second pass", "Delete Review");
    await code.press(dialog, "Delete");
    await code.row("second pass").waitFor(GONE);
  },

  async diff(code) {
    const [left, right] = [".editor.original", ".editor.modified"];
    const removed = "return round(amount";
    code.rewrite(CART, (text) =>
      text.replace(/\n\ndef with_tax[^]*/, "").replace(AVERAGE, "$& if items else 0"),
    );
    await code.sidebar("There are no reviews yet");
    await code.openFile("cart.py", AVERAGE);
    await code.command("Git: Open Changes");

    for (const [side, line, text] of [
      [left, removed, "Invoices still call this."],
      [right, AVERAGE, "Is zero right for no items?"],
    ]) {
      await code.line(line, side).waitFor();
      const box = await code.beginComment(line, side);
      await code.type(box, text);
      await code.press(box, "Comment");
      await box.waitFor(GONE);
      await code.thread(text, side).waitFor();
    }
    const [old, recent] = code.review("list").threads;
    assert.deepEqual([old.range.startLine, recent.range.startLine], [16, 12]);
    assert.ok(old.snapshot.includes(removed) && recent.snapshot.includes("if items else 0"));
    code.review("reply", old.id, "--agent", "claude", "-m", "They moved to tax.py.");
    await code.thread("They moved to tax.py.", left).waitFor();
    await code.screenshot("diff");

    // With no diff open, removed code is shown as it was.
    await code.command("View: Close All Editors");
    await code.thread("Invoices").waitFor(GONE);
    await code.insist(
      () => code.row("Invoices").click(),
      code.see(".tab.active", "(as it was) cart.py"),
    );
    await code.line(removed).waitFor();
    await code.thread("They moved to tax.py.").waitFor();

    // Once the change is staged, both sides are git's documents.
    code.git("add", CART);
    await code.showView("Source Control", code.row("Staged Changes"));
    await code.row("cart.py").click();
    await code.see(".tab.active", "(Index)").waitFor();
    await code.thread("Invoices", left).waitFor();
    await code.thread("Is zero right", right).waitFor();
  },

  async moving(code) {
    const { page } = code;
    const FILE = "steps.py";
    const step = (n) => `step_${n} = run(${n}, "${"abcdefghijklmnopqrstuvwxyz".slice(n)}")`;
    const threads = () => code.review("list", "--all").threads;
    await code.sidebar("There are no reviews yet");
    await code.openFile(FILE, step(9));

    // The file is reloaded as one edit, which takes in the line of the box.
    const box = await code.beginComment(step(9));
    await code.type(box, "One line\nand ");
    code.rewrite(FILE, (text) =>
      text.replace("\n", "\nimport os\n").replace(step(17), "$&  # later"),
    );
    await code.line("# later").waitFor();
    await code.settle(() => code.isUnder(box, step(9)));
    await page.keyboard.insertText("another.");
    await code.screenshot("box-moved");
    await code.press(box, "Comment");
    const { id, range, snapshot, body } = await code.until(() => threads()[0]);
    assert.deepEqual([range.startLine, snapshot, body], [10, step(9), "One line\nand another."]);
    const thread = code.thread("and another.");
    await thread.locator(".comment-body br").waitFor({ state: "attached" });

    // Here the edit begins on the thread's own line.
    code.rewrite(FILE, (text) => text.replace(step(9), "$& or 0").replace(step(21), "$& or 1"));
    code.review("address", id, "--agent", "claude", "-m", "It is never None now.");
    await code.thread("It was left on:").waitFor();
    await code.line("or 1").waitFor();
    await code.settle(() => code.isUnder(thread, step(9)));
    await code.command("Comments: Focus on Comments View");
    await code.see(".comments-panel .monaco-list-row", "One line").waitFor();
    await code.screenshot("addressed");
    await page.keyboard.press("Control+J");

    // A resolved thread can be read.
    await code.press(thread, "Resolve");
    await thread.waitFor(GONE);
    const whole = code.review("comment", "-m", "Fine as a whole.");
    code.review("resolve", whole.id);
    await code.row(/Fine as a whole.*resolved/).click();
    await code.thread("Fine as a whole.").waitFor();
    await code.screenshot("whole-review");
    await code.row(/One line.*resolved/).click();
    await code.press(code.thread("never None"), "Reopen");

    // A drag keeps the blank line that it ends on, and there is no + past the last line.
    const dragged = await code.beginComment(step(22), "", 1);
    await code.type(dragged, "Why the gap?");
    await code.press(dragged, "Comment");
    const gap = await code.until(() => threads().find(({ body }) => body === "Why the gap?"));
    assert.deepEqual(gap.range, { startLine: 23, endLine: 24 });
    await code.press(code.thread("Why the gap?"), "Resolve");
    await code.thread("Why the gap?").waitFor(GONE);
    const { x, y, height } = await code.plusBeside(step(24));
    await page.mouse.move(x + 60, y + height);
    await code.see(".comment-range-glyph.line-hover").waitFor(GONE);

    code.git("mv", FILE, "stages.py");
    await code.pane("Reviews").getByText("stages.py").waitFor();
    await code.row(/^10: One line/).waitFor();
    await thread.waitFor(GONE);
  },

  async unsent(code) {
    const { page } = code;
    const dialog = page.locator(".monaco-dialog-box");
    const shown = (id) => code.review("show", id).comments.map(({ body }) => body);
    await page.setViewportSize({ width: 1100, height: 1400 });
    code.review("start", "audit", "--private");
    const { id } = code.review("comment", `${CART}:3`, "-m", "Too low?");
    await code.sidebar("Too low?");
    await code.openFile("cart.py", AVERAGE);

    // A comment stays in the review that it was begun in, and a reply holds its thread in sight.
    await code.type(code.thread("Too low?"), "Keep this quiet.");
    let box = await code.beginComment(AVERAGE);
    await code.type(box, "Between us.");
    code.review("start", "open");
    await code.thread("kept while you type").waitFor();
    await code.press(box, "Comment");
    await code.see(".notification-toast", 'it went to "audit"').waitFor();
    assert.equal(code.review("list", "--review", "audit").threads[1].private, true);
    code.review("switch", "audit");
    code.review("publish");
    await code.press(code.thread("Too low?"), "Reply");
    await dialog.getByText("Share this text?").waitFor();
    await code.screenshot("share");
    await code.press(dialog, "Cancel");

    // Text outlasts a reload, with its code and its readers, unless it was thrown away.
    box = await code.beginComment("def with_tax");
    await code.type(box, "Never mind.");
    await box.locator(".review-actions .action-label").last().click();
    await dialog.locator(".monaco-button:not(.secondary)").click();
    await box.waitFor(GONE);
    const edited = code.thread("Between us.").locator(".review-comment");
    await edited.hover();
    await code.press(edited, "Edit");
    await code.type(edited, " Or not.");
    box = await code.beginComment("def total");
    await code.type(box, "Name it better.");
    await code.command("Developer: Reload Window");
    await box.waitFor(GONE);
    code.rewrite(CART, (text) => `import math\n${text}`);
    const unsent = (title) => code.thread(new RegExp(`Unsent\\s${title}`));
    await code.until(() => code.isUnder(unsent("comment"), "def total"));
    await code.screenshot("unsent");
    await code.press(unsent("comment"), "Send");
    const made = await code.until(() => code.review("list").threads[2]);
    assert.deepEqual([made.body, made.snapshot], ["Name it better.", "def total(items):"]);
    await code.press(unsent("reply"), "Send");
    await code.press(dialog, "Share");
    await unsent("reply").waitFor(GONE);
    assert.deepEqual(shown(id), ["Too low?", "Keep this quiet."]);
    await code.row("Between us.").click();
    await code.press(unsent("edit"), "Send");
    await code.row("Between us. Or not.").waitFor();
    await unsent("").waitFor(GONE);
  },

  async reviewer(code) {
    const { page } = code;
    const dialog = page.locator(".monaco-dialog-box");
    const [left, right] = [".editor.original", ".editor.modified"];
    const threads = () => code.review("list").threads;
    await code.sidebar("review requested");
    await code.screenshot("inbox");
    await code.row("review requested").click();
    await code.press(dialog, "Check Out");
    await code.row("bob@example.com has not answered").waitFor();
    await code.row("cart.py").click();

    for (const [side, text, button] of [
      [left, "Why did this go?", "Draft"],
      [right, "A long line.", "Nit"],
    ]) {
      await code.line(AVERAGE, side).waitFor();
      const box = await code.beginComment(AVERAGE, side);
      await code.type(box, text);
      await code.screenshot(`box-${button}`);
      await code.press(box, button);
      await box.waitFor(GONE);
      await code.thread(text, side).waitFor();
    }
    const traits = ({ side, draft, blocking }) => [side, draft, blocking];
    assert.deepEqual(threads().map(traits), [
      ["old", true, true],
      ["new", false, false],
    ]);
    await code.row("cart.py").getByRole("checkbox").click();
    await code.until(() => code.review("diff").files[0].viewed);
    await code.screenshot("changes");

    const nit = code.thread("A long line.", right);
    await code.press(nit, "Copy Thread ID");
    await code.see(".statusbar-item", `Copied ${threads()[1].id}`).waitFor();
    await nit.locator(".review-comment").hover();
    await code.press(nit, "Delete");
    await code.press(dialog, "Delete");
    await nit.waitFor(GONE);

    await code.command("Comment on the Whole Review");
    const box = code.thread(/Comment\son\sthe\swhole\sreview/);
    await code.type(box, "Please add a test.");
    await code.press(box, "Comment");
    await code.row("Please add a test.").waitFor();
    assert.equal(threads()[1].file, null);

    const reminder = code.see(".statusbar-item", "Push your review");
    await reminder.waitFor();

    // A summary outlasts a change of mind, and a reload.
    await code.row("Submit your 1 draft").click();
    await code.fill(
      "Verdict on fix",
      "An empty cart should raise.\n\nZero would pass for a price.",
    );
    await code.screenshot("summary");
    await page.keyboard.press("Control+Enter");
    await code.see(".quick-input-list .monaco-list-row", "Request Changes").waitFor();
    await page.keyboard.press("Escape");
    await code.reload();
    await code.sidebar("Submit your 1 draft");
    await code.row("Submit your 1 draft").click();
    await code.see(".codelens-decoration", "A summary").waitFor();
    await code.proceed();
    await code.choose("Request Changes");
    await code.press(code.see(".notification-toast", "only after a push"), "Push to origin");
    await reminder.waitFor(GONE);
    const [{ body }] = code.review("status").verdicts;
    assert.equal(body, "An empty cart should raise.\n\nZero would pass for a price.");
    await code.see(".notification-toast", "Pushed").waitFor();
    await code.row("Bob requested changes").waitFor();
    await code.row("pass for a price").waitFor();
    await code.screenshot("verdict");

    code.rewrite(CART, (text) => text.replace("else 0", "else None"));
    await code.command("Show Changes Since Your Last Look");
    await code.pane("Changes").getByText("since your last round").waitFor();
    await code.row("cart.py").click();
    await code.line("else 0", left).waitFor();
    await code.line("else None", right).waitFor();
  },

  async author(code) {
    const dialog = code.page.locator(".monaco-dialog-box");
    await code.sidebar("Nothing waits on you.");
    await code.command("Request a Review");
    await code.fill("Request for fix", "Guard it\n\nOne line,\nand another.");
    await code.page.keyboard.press("Control+Enter");
    await code.answer("Reviewers", "bbo");
    await dialog.getByText("Target: main").waitFor();
    await code.press(dialog, "Another Target");
    await code.choose("release");
    await dialog.getByText("This pushes branch 'fix'").waitFor();
    await code.screenshot("request");
    await code.press(dialog, "Request");

    // A refusal keeps the text and the target.
    await code.see(".notification-toast", "Give their email").waitFor();
    await code.dismiss();
    await code.proceed();
    await code.answer("Reviewers", "bob@example.com");
    await code.press(dialog, "Request");
    await code.see(".notification-toast", "Asked bob@example.com").waitFor();
    await code.see(".tab", "Request for fix").waitFor(GONE);
    const { title, body, target } = code.review("status").review.request;
    assert.deepEqual([title, body, target], ["Guard it", "One line,\nand another.", "release"]);

    // The next request begins with the text as it stands by then.
    code.review("request", "--target", "main", "-m", "Guard the average");
    await code.command("Request a Review");
    await code.line("Guard the average").waitFor();
    await code.command("View: Close All Editors");

    const bob = (...args) => code.git("-C", "../bob", ...args);
    bob("review", "checkout", "fix");
    bob("review", "submit", "--approve", "-m", "Just what we need.");
    bob("switch", "--quiet", "--create", "more");
    bob("commit", "--quiet", "--allow-empty", "-m", "Go on from the fix");
    bob("review", "request");
    await code.command("Fetch the Inbox");
    await code.row("ready to merge").waitFor();
    await code.row("Just what we need.").waitFor();
    await code.screenshot("approved");

    // Uncommitted work stays where it is, and the review goes to a worktree.
    code.rewrite("README.md", (text) => `${text}Mine.\n`);
    await code.row("review requested").click();
    await code.press(dialog, "Check Out");
    await dialog.getByText("you have uncommitted changes").waitFor();
    await code.press(dialog, "New Worktree");
    await code.answer("The folder", path.join(code.folder, "../more"));
    await dialog.getByText("Open its worktree").waitFor();
    await code.press(dialog, "Cancel");

    await code.command("Git Review: Merge");
    await code.see(".quick-input-list .monaco-list-row", "Squash").click();
    await dialog.getByText("This pushes 'main'").waitFor();
    await code.press(dialog, "Squash");
    await code.see(".notification-toast", "Merged 'fix' into main").waitFor();
    await code.row("ready to merge").waitFor(GONE);
    await code.screenshot("merged");
  },

  async unready(code) {
    await code.sidebar("The gitreview program is not running");
    await code.command("New Review");
    await code.see(".notification-toast", 'later/gitreview" was not found').waitFor();
    await code.screenshot("missing");
    await code.press(code.page.locator(".part.sidebar"), "Set the Path");
    await code.see(".settings-editor .setting-item-contents", "a name on").waitFor();
    await code.screenshot("setting");
    await code.command("View: Close All Editors");

    const broken = path.join(code.folder, "../later");
    fs.mkdirSync(broken);
    const script = "#!/bin/sh\necho No module named pygls >&2\nexit 3\n";
    fs.writeFileSync(path.join(broken, "gitreview"), script, { mode: 0o755 });
    await code.press(code.page.locator(".part.sidebar"), "Try Again");
    await code.see(".notification-toast", "exit code 3: No module named pygls").waitFor();
    await code.sidebar("The gitreview program has stopped");
    await code.screenshot("stopped");
    fs.rmSync(broken, { recursive: true });
    fs.renameSync(path.join(code.folder, "../aside"), path.join(code.folder, "../later"));
    await code.press(code.page.locator(".part.sidebar"), "Try Again");

    await code.sidebar("This folder is not in a git repository");
    await code.command("New Review");
    await code.see(".notification-toast", "plain is not in a git repository").waitFor();
    code.git("init", "--quiet");
    await code.sidebar("There are no reviews yet");
  },
};

async function main([name, address, folder]) {
  const code = await Driver.open(address, folder);
  try {
    await code.page.locator(".part.sidebar .pane").first().waitFor();
    await scenarios[name](code);
  } catch (error) {
    await code.screenshot(`failed-${name}`);
    console.error(`See failed-${name}.png in ${process.env.SCREENSHOTS}`);
    throw error;
  } finally {
    await code.browser.close();
  }
}

main(process.argv.slice(2));
