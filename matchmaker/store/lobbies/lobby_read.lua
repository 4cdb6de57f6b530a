-- Reads lobbies, each with what it follows, as one snapshot. It writes nothing.
--
-- ARGV[3]  `ids`, and then the ids, separated by tabs;
--          `name`, and then a field of lobby_names;
--          `listed`, and then the first and last entry of the listing, and the most to read; or
--          `due`, and then the most to read
-- Answer   for each lobby {id, record, its members' rows of lobby_names, its ticket's state, when its match
--          ended (empty while that is live)}; {id} if there is no such lobby
--! any format
--! include states
--! keys lobbies lobby_names lobby_deadlines lobby_listing match_deadlines ended_matches

local ids
if ARGV[3] == 'ids' then
  ids = split(ARGV[4], '[^\t]+')
elseif ARGV[3] == 'name' then
  ids = {match(get(K.lobby_names, ARGV[4]) or '', '^[^\t]+')}
elseif ARGV[3] == 'listed' then
  ids = call('ZRANGE', K.lobby_listing, ARGV[4], ARGV[5], 'BYLEX', 'LIMIT', '0', ARGV[6])
  for i = 1, #ids do ids[i] = match(ids[i], ' (.*)') end
else
  ids = call('ZRANGE', K.lobby_deadlines, '-inf', now_text, 'BYSCORE', 'LIMIT', '0', ARGV[4])
end

local function ended(match_id)
  if match_id == '' or call('ZSCORE', K.match_deadlines, match_id) then return '' end
  return int(min(tonumber(call('ZSCORE', K.ended_matches, match_id)) or now_ms, now_ms))
end

local rows = {}
for i, record in ipairs(fetch(K.lobbies, ids)) do
  rows[i] = {ids[i]}
  if record then
    local ticket_id, match_id, names = match(record, '^[^\n]*\n([^\n]*)\n([^\n]*)\n([^\n]*)')
    local t, seen = ticket_id ~= '' and ticket(ticket_id), fetch(K.lobby_names, split(names, '[^\31]+'))
    for j = 1, #seen do seen[j] = seen[j] or '' end
    if match_id == '' and t then match_id = t.match end
    rows[i] = {ids[i], record, concat(seen, '\n'), t and state(t) or '', ended(match_id)}
  end
end
return finish(rows)
