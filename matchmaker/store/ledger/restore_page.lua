-- Writes a page of what the ledger has, and the restore's progress with it. None of it is journaled.
--
-- ARGV[3]  the progress before this page
-- ARGV[4]  the progress after it
-- ARGV[5]  three lines a value: its place, its name, and a rating's row, a note or an audit entry
-- Answer   `done`, or `stale` if Redis has lost an earlier page, as in a failover
--! include ratings notes
--! keys audit

local progress = get(K.meta, 'restore')
if progress ~= ARGV[3] then return finish(progress == ARGV[4] and 'done' or 'stale') end
journaling = false

local trail = {}
for place, name, value in ARGV[5]:gmatch('([^\n]*)\n([^\n]*)\n([^\n]*)\n') do
  local kind, rest = match(place, '^(%a+):?(.*)')
  if kind == 'board' then
    store_rating(board_keys(rest), name, value)
  elseif kind == 'notes' then
    local until_text, text = match(value, '^(%d+)\t(.*)')
    local stands = until_text and tonumber(until_text) > now_ms or false
    note(rest .. '\t' .. name, stands and text, stands and until_text)
  else
    trail[#trail + 1] = {name, value}
  end
end
if missing then return finish('done') end

-- This adds data, so it opens with a write that Redis refuses at maxmemory.
call('HINCRBY', K.meta, 'seq', '0')
for _, entry in ipairs(trail) do
  local id, text = entry[1], entry[2]
  if text == '' then
    call('XDEL', K.audit, id)
  elseif not call('XRANGE', K.audit, id, id)[1] then
    -- A stream takes no id below its last, so an entry goes behind those that this Redis has added since.
    local added = redis.pcall('XADD', K.audit, id, 'data', text)
    if type(added) == 'table' then call('XADD', K.audit, '*', 'data', text) end
  end
end
put(K.meta, 'restore', ARGV[4])
return finish('done')
