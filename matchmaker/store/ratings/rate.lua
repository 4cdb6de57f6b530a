-- Changes stored ratings other than by a result: an import, an erasure, an adjustment, or upkeep.
--
-- ARGV[3]  JSON: board, token, and optionally cause, event, audit, adds, cursor, receipt (store/ratings/updates.py)
-- ARGV[4]  three lines a player: their id, the record that the change was worked out from, their row
-- Answer   `done`, or `stale` if an import or an audited change was worked out from a record that has changed.
--          Upkeep skips such a player.
-- Events   the one given
--! include ratings audit once

local o = cjson.decode(ARGV[3])
local board = board_keys(o.board)
if missing or (o.audit or o.adds) and is_repeat(o.token) then return finish('done') end
if is_key_used(o.receipt) then return finish('stale') end

local rows, olds = {}, {}
for id, was, row in ARGV[4]:gmatch('([^\n]*)\n([^\n]*)\n([^\n]*)\n') do
  if was == (get(board.records, id) or '') then
    rows[id], olds[id] = row, was
  elseif o.audit or o.adds then
    return finish('stale')
  end
end
-- An import adds data, so it opens with a write that Redis refuses at maxmemory.
if o.adds then call('HINCRBY', K.meta, 'seq', '0') end
begin_step(o.cause or 'upkeep', o.token)
for id, row in pairs(rows) do store_rating(board, id, row, olds[id]) end
if o.cursor and get(K.meta, 'reindex:' .. o.board) == o.cursor[1] then
  put(K.meta, 'reindex:' .. o.board, o.cursor[2] ~= '0' and o.cursor[2])
end
if o.event then emit(o.event[1], o.event[2]) end
if o.audit or o.adds then remember_call(o.token) end
remember_key(o.receipt)
if o.audit then audit(o.audit) end
return finish('done')
