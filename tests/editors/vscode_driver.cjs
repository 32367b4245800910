// Use VS Code as a person does. Every step waits for what it needs, and none for a fixed time.

const { execFileSync } = require("node:child_process");
const fs = require("node:fs");
const path = require("node:path");
const { chromium } = require("playwright-core");

const PATIENCE = 120_000;

class Driver {
  static async open(address, folder) {
    const browser = await chromium.launch({
      executablePath: process.env.CHROMIUM,
      args: [
        ...["--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"],
        ...["--disable-background-networking", "--disable-component-update"],
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
      ],
    });
    const page = await browser.newPage({ viewport: { width: 1400, height: 900 } });
    page.setDefaultTimeout(PATIENCE);
    await page.goto(`http://${address}/?folder=${encodeURIComponent(folder)}`);
    return Object.assign(new Driver(), { browser, page, folder });
  }

  git(...args) {
    return execFileSync("git", args, { cwd: this.folder, encoding: "utf8" });
  }

  review(...args) {
    return JSON.parse(this.git("review", ...args, "--json"));
  }

  read(file) {
    return fs.readFileSync(path.join(this.folder, file), "utf8");
  }

  rewrite(file, change) {
    fs.writeFileSync(path.join(this.folder, file), change(this.read(file)));
  }

  async until(condition) {
    for (const deadline = Date.now() + PATIENCE; Date.now() < deadline;) {
      const result = await condition();
      if (result) return result;
      await this.page.waitForTimeout(200);
    }
    throw new Error(`This never held: ${condition}`);
  }

  /** As `until`, for what may also hold for a moment on the way. */
  settle(condition) {
    let streak = 0;
    return this.until(async () => (streak = (await condition()) ? streak + 1 : 0) > 5);
  }

  /** Do something until it takes: VS Code drops input that comes before it is ready. */
  async insist(action, proof) {
    await this.until(async () => {
      await action().catch(() => undefined);
      return proof.waitFor({ timeout: 5000 }).then(
        () => true,
        () => false,
      );
    });
  }

  see(selector, text) {
    return this.page.locator(selector, { hasText: text }).filter({ visible: true }).first();
  }

  async showView(name, proof) {
    const tab = this.page.locator(".activitybar").getByRole("tab", { name });
    await tab.waitFor();
    await this.insist(async () => {
      if ((await tab.getAttribute("aria-selected")) !== "true") await tab.click();
    }, proof);
  }

  /** Open the sidebar, and wait for this text in it, which means that the extension is ready. */
  sidebar(text) {
    return this.showView("Git Review", this.see(".part.sidebar", text));
  }

  row(text) {
    return this.see(".part.sidebar .monaco-list-row", text);
  }

  pane(title) {
    const heading = this.page.locator("h3.title", { hasText: new RegExp(`^${title}$`) });
    return this.page.locator(".part.sidebar .pane", { has: heading });
  }

  async answer(prompt, text) {
    await this.see(".quick-input-message", prompt).waitFor();
    const input = this.page.locator(".quick-input-box input");
    await input.fill(text);
    await input.press("Enter");
  }

  /** Add to the text of a request or a verdict, once its tab has opened. */
  async fill(tab, text) {
    await this.see(".tab.active", tab).waitFor();
    await this.see(".codelens-decoration a", "Continue").waitFor();
    await this.see(".editor-instance .view-line").click();
    await this.page.keyboard.press("Control+End");
    await this.page.keyboard.insertText(text);
  }

  proceed() {
    const link = this.see(".codelens-decoration a", "Continue");
    return this.insist(() => link.click({ timeout: 5000 }), this.see(".quick-input-title"));
  }

  choose(label) {
    return this.see(".quick-input-list .monaco-list-row", label).click();
  }

  /** The row may move from under the pointer, which hides its buttons. */
  rowAction(text, name) {
    return this.until(async () => {
      await this.row(text).hover();
      const button = this.row(text).getByRole("button", { name });
      return button.click({ timeout: 10_000 }).then(
        () => true,
        () => false,
      );
    });
  }

  async pick(typed, label) {
    const choice = this.see(".quick-input-list .monaco-list-row", label);
    await this.insist(async () => {
      await this.page.keyboard.press("F1");
      await this.page.locator(".quick-input-box input").fill(typed, { timeout: 5000 });
    }, choice);
    await choice.click();
  }

  command(title) {
    return this.pick(`>${title}`, title);
  }

  async reload() {
    await Promise.all([this.page.waitForEvent("load"), this.command("Developer: Reload Window")]);
  }

  async openFile(name, text) {
    await this.pick(name, name);
    await this.line(text).waitFor();
  }

  line(text, within = ".editor-instance") {
    return this.see(`${within} .view-line`, text);
  }

  thread(text, within = "") {
    return this.see(`${within} .review-widget`, text);
  }

  /** Point at a line, and return the place in the gutter where its + then is. */
  async plusBeside(text, within = "") {
    const line = await this.line(text, within || undefined).boundingBox();
    const y = line.y + line.height / 2;
    await this.page.mouse.move(line.x + 30, y);
    const plus = this.see(`${within} .comment-range-glyph.line-hover`);
    const { x, width } = await plus.boundingBox({ timeout: 5000 });
    return { x: x + width / 2, y, height: line.height };
  }

  /** Click the + beside a line, or drag it down so many lines, and return the empty thread. */
  async beginComment(text, within = "", down = 0) {
    const box = this.thread("Start discussion", within);
    await this.insist(async () => {
      const { x, y, height } = await this.plusBeside(text, within);
      await this.page.mouse.move(x, y);
      await this.page.mouse.down();
      if (down) await this.page.mouse.move(x, y + down * height, { steps: 4 });
      await this.page.mouse.up();
    }, box);
    return box;
  }

  async type(thread, text) {
    const prompt = thread.locator(".review-thread-reply-button");
    const editor = thread.locator(".monaco-editor").filter({ visible: true }).first();
    await prompt.or(editor).filter({ visible: true }).first().waitFor();
    if (await prompt.isVisible()) await prompt.click();
    await editor.click();
    await this.page.keyboard.press("Control+End");
    await this.page.keyboard.insertText(text);
  }

  press(within, name) {
    // A button's name may end with its key.
    const named = new RegExp(`^${name}( \\(.*)?$`);
    return within.getByRole("button", { name: named }).filter({ visible: true }).click();
  }

  dismiss() {
    return this.press(this.see(".notification-toast", "Git Review"), "Dismiss");
  }

  /** Whether a thread hangs directly under a line. */
  async isUnder(thread, text) {
    const [box, line] = [await thread.boundingBox(), await this.line(text).boundingBox()];
    return box && line && Math.abs(box.y - line.y - line.height) < line.height * 0.75;
  }

  screenshot(name) {
    return this.page.screenshot({ path: path.join(process.env.SCREENSHOTS, `${name}.png`) });
  }
}

module.exports = { Driver };
