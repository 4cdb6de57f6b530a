-- Adds to the audit trail, in the same step as the change that it records.
--! keys audit

local audited = {}

-- `entry` is an AuditEntry's JSON, which begins with its time. That becomes the script's.
local function audit(entry)
  audited[#audited + 1] = '{"at":' .. seconds(now_ms) .. entry:sub((entry:find(',', 1, true)))
end

closers[#closers + 1] = function()
  return audited[1] and function()
    for i = 1, #audited do call('XADD', K.audit, '*', 'data', audited[i]) end
  end
end
