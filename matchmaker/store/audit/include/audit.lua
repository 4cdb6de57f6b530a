-- Adds to the audit trail, in the same step as the change that it records.
--! include journal
--! keys audit

local audited = {}

-- `entry` is an AuditEntry's JSON, which begins with its time. That becomes the script's.
local function audit(entry)
  audited[#audited + 1] = {'{"at":' .. seconds(now_ms) .. entry:sub((entry:find(',', 1, true))), current_step()}
end

closers[#closers + 1] = function()
  return audited[1] and function()
    for i = 1, #audited do
      local text, step = unpack(audited[i])
      local id = call('XADD', K.audit, '*', 'data', text)
      if step then journal_in(step, 'audit', id, false, text) end
    end
  end
end
