-- The fields of a stored match that come before its teams. The rest may hold users' JSON, which Lua
-- would misread.

local function outline(record)
  local from = match(record, '^[^\n]*\n[^\n]*\n()')
  return cjson.decode(record:sub(from, record:find(',"teams":', from, true) - 1) .. '}')
end
