-- The fields of a stored match that come before its teams. The rest may hold users' JSON, which Lua
-- would misread.

local function document_outline(text, from)
  return cjson.decode(text:sub(from, text:find(',"teams":', from, true) - 1) .. '}')
end

local function outline(record) return document_outline(record, match(record, '^[^\n]*\n[^\n]*\n()')) end
