-- Adds a page of the starting record to the journal, between the changes that go on meanwhile.
-- `unrecorded` in `meta` is lines: a cursor, and the places still to do (store/ledger/position.py).
--
-- Answer   1 if there may be room and need for another page, else 0
--! include lasting_notes lasting_settings
--! keys audit

local ROWS_PER_PAGE, AUDIT_ENTRIES_PER_PAGE = '500', 50
-- So that the journal never holds a copy of a whole board.
local LONGEST_JOURNAL = 400

local cursor, place, rest = match(get(K.meta, 'unrecorded') or '', '^([^\n]*)\n([^\n]*)\n(.*)')
if not cursor or call('LLEN', K.journal) >= LONGEST_JOURNAL then return finish(0) end

local following = '0'
local earlier = match(place, '^end (%d+)')
begin_step(earlier and 'start_ended' or 'start', earlier or cursor)
if earlier then
  journal('meta', 'lineage', false, get(K.meta, 'lineage'))
elseif place == 'settings' then
  record_settings()
elseif place == 'audit' then
  local entries = call('XRANGE', K.audit, '(' .. cursor, '+', 'COUNT', int(AUDIT_ENTRIES_PER_PAGE))
  for _, entry in ipairs(entries) do journal('audit', entry[1], false, entry[2][2]) end
  if #entries == AUDIT_ENTRIES_PER_PAGE then following = entries[#entries][1] end
else
  local target = place == 'notes' and K.notes or key(place)
  if missing then return finish(0) end
  local rows
  following, rows = unpack(call('HSCAN', target, cursor, 'COUNT', ROWS_PER_PAGE))
  for i = 1, #rows, 2 do
    if place ~= 'notes' then
      journal(place, rows[i], false, rows[i + 1])
    elseif LASTING_NOTES[match(rows[i], '^[^\t]*')] then
      journal_note(rows[i], false, dated_note(rows[i]))
    end
  end
end
put(K.meta, 'unrecorded', following ~= '0' and following .. '\n' .. place .. '\n' .. rest or rest ~= '' and '0\n' .. rest)
return finish(1)
