-- Carries some players over into a new season, and keeps the list of those who are owed (carrying.py).
--
-- ARGV[3]  JSON: old and new (the boards), state (the one that the caller saw), takes_over, gives_up
-- ARGV[4]  four lines a player: their id, the old board's record that is carried, the new board's record that
--          the change was worked out from, and their new row (store/ratings/rows.py) or nothing
-- Answer   `done`, or `stale` if the state is another
--! include ratings

local LAPSES_MS = 600000

local o = cjson.decode(ARGV[3])
local field, owed = 'carrying:' .. o.old, key('uncarried:' .. o.old)
local old, new = key('board:' .. o.old), o.new and board_keys(o.new)
if missing then return finish('done') end

local state, lapses_ms = match(get(K.meta, field) or '', '^([^\t]*)\t?(%d*)')
if state ~= o.state and not o.takes_over then return finish('stale') end
if o.gives_up then
  if tonumber(lapses_ms) > now_ms then return finish('stale') end
  put(K.meta, field, false)
  call('UNLINK', owed)
  return finish('done')
end

local ids, lines = {}, {}
for id, source, was, row in ARGV[4]:gmatch(('([^\n]*)\n'):rep(4)) do
  ids[#ids + 1], lines[#ids + 1] = id, {source, was, row}
end
local olds, news, debts, settled = fetch(old, ids), fetch(new.records, ids), fetch(owed, ids), 0
local is_open = o.state ~= 'closed'
-- This adds data, so it opens with a write that Redis refuses at maxmemory.
if is_open then call('HINCRBY', K.meta, 'seq', '0') end
begin_step('carry', '')
for i, id in ipairs(ids) do
  local source, was, row = unpack(lines[i])
  local latest = debts[i] and match(debts[i], '\n(.*)')
  if (news[i] or '') ~= was then
    if is_open and not latest then put(owed, id, '\n' .. source) end
  elseif is_open or latest then
    -- A player who has just been erased must not come back.
    if row ~= '' and (olds[i] or source == '') then store_rating(new, id, row, was) end
    if latest then put(owed, id, latest ~= source and source .. '\n' .. latest) end
    if latest == source then settled = settled + 1 end
  end
end
if is_open then
  put(K.meta, field, o.state .. '\t' .. int(now_ms + LAPSES_MS))
elseif call('HLEN', owed) == settled then
  put(K.meta, field, false)
end
return finish('done')
