-- A short editing session. It fails by raising an error.

local function await(what, condition)
  assert(vim.wait(60000, condition, 20), "never saw " .. what)
end

local function finding(code)
  return vim.iter(vim.diagnostic.get(0)):find(function(diagnostic)
    return diagnostic.code == code
  end)
end

vim.cmd("filetype on")
vim.cmd.edit("policies/default.kdl")
await("the finding", function()
  return finding("confusable-text") ~= nil
end)

vim.api.nvim_win_set_cursor(0, { finding("confusable-text").lnum + 1, 0 })
vim.lsp.buf.code_action({ apply = true })
await("the repair", function()
  return finding("confusable-text") == nil
end)

vim.api.nvim_buf_set_lines(0, 0, 0, true, { 'use "std:gi"' })
vim.api.nvim_win_set_cursor(0, { 1, 11 })
local client = vim.lsp.get_clients({ name = "pepc" })[1]
local cursor = vim.lsp.util.make_position_params(0, client.offset_encoding)
local item = vim.iter(client:request_sync("textDocument/completion", cursor, 60000).result):find(function(item)
  return vim.startswith(item.label, "std:gi")
end)
vim.lsp.util.apply_text_edits({ item.textEdit }, vim.api.nvim_get_current_buf(), client.offset_encoding)

vim.lsp.buf.format({ timeout_ms = 60000 })
vim.cmd.write()
