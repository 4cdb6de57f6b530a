-- Looks through one page of a hash, of the audit trail or of the events, for a player's id. It writes nothing.
--
-- ARGV[3]  the key's name
-- ARGV[4]  the cursor
-- ARGV[5]  the id
-- ARGV[6]  the id as Python writes it in JSON
-- Answer   {next cursor; name and value, in turn, of each row that has the id anywhere in its text}
--! any format

local target, spellings, rows = key(ARGV[3]), {ARGV[5]}, {}
for _, quoted in ipairs({ARGV[6], quote(ARGV[5])}) do
  -- Without the quotes, since the id may stand inside a longer text.
  local escaped = quoted:sub(2, -2)
  if escaped ~= ARGV[5] then spellings[#spellings + 1] = escaped end
end

local function consider(name, value)
  for _, spelling in ipairs(spellings) do
    if value:find(spelling, 1, true) or name:find(spelling, 1, true) then
      rows[#rows + 1] = name
      rows[#rows + 1] = value
      return
    end
  end
end

local STREAM_PAGES = {audit = 50, events = 300}
if STREAM_PAGES[ARGV[3]] then
  local entries = call('XRANGE', target, '(' .. ARGV[4], '+', 'COUNT', int(STREAM_PAGES[ARGV[3]]))
  -- An entry's data is its last field.
  for _, entry in ipairs(entries) do consider(entry[1], entry[2][#entry[2]]) end
  return finish({#entries == STREAM_PAGES[ARGV[3]] and entries[#entries][1] or '0', rows})
end
local page = call('HSCAN', target, ARGV[4], 'COUNT', '500')
for i = 1, #page[2], 2 do consider(page[2][i], page[2][i + 1]) end
return finish({page[1], rows})
