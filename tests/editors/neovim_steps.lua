-- Played by test_neovim.py, on the file that is its argument.

local function wait(what, condition)
  assert(vim.wait(90000, condition, 20), "never saw " .. what)
end

local function review(...)
  local done = vim.system({ "git", "review", "--json", ... }):wait()
  assert(done.code == 0, done.stderr)
  return vim.json.decode(done.stdout)
end

vim.cmd("filetype on")
vim.cmd("edit " .. vim.fn.fnameescape(arg[1]))
local code = vim.api.nvim_get_current_buf()
wait("the server", function()
  return vim.lsp.get_clients({ bufnr = code })[1] ~= nil
end)

local function diagnostic(text)
  wait(text, function()
    local found = vim.diagnostic.get(code)[1]
    return found ~= nil and found.message:find(text, 1, true) ~= nil
  end)
  return vim.diagnostic.get(code)[1]
end

local function act(line, title)
  vim.api.nvim_win_set_cursor(0, { line, 4 })
  vim.lsp.buf.code_action({
    apply = true,
    filter = function(action)
      return vim.startswith(action.title, title)
    end,
  })
end

local function type_in(keys)
  wait("a place to type", function()
    return vim.api.nvim_get_current_buf() ~= code
  end)
  vim.api.nvim_feedkeys(vim.keycode(keys), "tx", false)
  assert(vim.api.nvim_get_current_buf() == code)
end

-- A comment on text that is not saved, after one that is given up.
local unsaved = "    return total(items) / len(items)  # ∅ 🛒"
vim.api.nvim_buf_set_lines(code, 11, 12, true, { unsaved })
act(12, "Comment on line 12")
type_in("iNever mind.<Esc>:q!<CR>")
act(12, "Comment on line 12")
type_in("iIt divides by zero.<CR><CR>Guard it.<Esc>:wq<CR>")
local shown = diagnostic("Ada: It divides by zero.")
assert(shown.lnum == 11 and shown.end_col == #unsaved, vim.inspect(shown))

local fix = "Like this?\n```suggestion\n    return total(items) / len(items) if items else 0\n```"
review("reply", shown.code, "--agent", "claude", "-m", fix)
diagnostic("claude (for Ada): Like this?")

vim.api.nvim_buf_set_lines(code, 0, 0, true, { "import math" })
local at = { textDocument = { uri = vim.uri_from_bufnr(code) }, position = { line = 12, character = 0 } }
local _, hover = next(vim.lsp.buf_request_sync(code, "textDocument/hover", at, 90000))
assert(hover.result.contents.value:find("Guard it.", 1, true), vim.inspect(hover))
assert(diagnostic("Ada").lnum == 12)

-- Left in Visual mode, Neovim pauses for seconds, and gives the first key to the code.
local client = vim.lsp.get_clients({ bufnr = code })[1]
local request, asked_in = client.request, nil
client.request = function(self, method, ...)
  asked_in = method == "workspace/executeCommand" and vim.fn.mode() or asked_in
  return request(self, method, ...)
end
vim.cmd("normal! 12GV")
act(13, "Comment on lines 12-13")
type_in(":q<CR>")
assert(asked_in == "n", asked_in)

act(13, "Reply to")
type_in("iYes.<Esc>:wq<CR>")
diagnostic("Ada: Yes.")

act(13, "Apply the suggestion")
diagnostic("[addressed]")
assert(not table.concat(vim.fn.readfile(arg[1])):find("else 0"), "the file changed under the buffer")
vim.cmd("write")

act(13, "Resolve")
wait("the thread go", function()
  return #vim.diagnostic.get(code) == 0
end)
