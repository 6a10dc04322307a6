-- Drives Neovim after the manual's configuration has loaded, and prints what it saw as JSON.
local seen = { prompts = {} }

local function wait(what, condition)
  assert(vim.wait(tonumber(vim.env.PATIENCE), condition, 10), 'timed out waiting for ' .. what)
end

-- A headless Neovim has nobody to pick from its list.
vim.ui.select = function(items, options, choose)
  local titles = vim.tbl_map(options.format_item, items)
  table.insert(seen.prompts, { message = options.prompt, titles = titles })
  choose(items[vim.fn.index(titles, 'Allow once') + 1])
end

--- Makes a call as Claude Code would, through the hook, and returns the decision.
local function hook(command)
  local event = {
    session_id = 'neovim',
    cwd = vim.fn.getcwd(),
    permission_mode = 'default',
    hook_event_name = 'PreToolUse',
    tool_name = 'Bash',
    tool_input = { command = command },
    tool_use_id = command,
  }
  local result
  vim.system({ 'automode-ls', 'hook', 'claude' }, { stdin = vim.json.encode(event) }, function(done) result = done end)
  wait('the hook', function() return result ~= nil end)
  return vim.json.decode(result.stdout).hookSpecificOutput.permissionDecision
end

wait('the server', function() return #vim.lsp.get_clients({ name = 'automode' }) > 0 end)
seen.asked = hook('deploy now')

vim.cmd.edit('.qwen/settings.json')
wait('the buffer', function() return #vim.lsp.get_clients({ bufnr = 0 }) > 0 end)
vim.api.nvim_buf_set_lines(0, 0, -1, true, { '{', '  "permissions": { "denny": [] }', '}' })
wait('diagnostics', function() return #vim.diagnostic.get(0, { lnum = 1 }) > 0 end)
seen.diagnostic = vim.diagnostic.get(0, { lnum = 1 })[1]
seen.filetype = vim.bo.filetype
seen.servers = #vim.lsp.get_clients()

vim.cmd.AutoMode('plan')
local client = vim.lsp.get_clients()[1]
wait('the mode', function()
  local status = client:request_sync('automode/status', vim.empty_dict())
  return status and status.result.mode == 'plan'
end)
seen.planned = hook('make')

io.stdout:write(vim.json.encode(seen))
