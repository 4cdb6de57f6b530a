-- Records players' yes to a ready-check. This adds to a match's JSON as it stands, so any number of callers
-- get through at once. What follows the last yes, and the reason for a refusal, are Python's to decide.
--
-- ARGV[3]  one line a yes: the ticket and the player
-- ARGV[4]  the format that the caller writes. It needs no configuration, which saves a new client two trips.
-- Answer   {one line a yes; the matches' records}. A line is empty for an unknown ticket; otherwise its
--          status, its match, and if this yes is new, how many have accepted with it.
-- Events   match.accepted
--! include tickets
--! keys matches

local stored = call('HMGET', K.meta, 'format', 'migration')
if (stored[1] or ARGV[4]) ~= ARGV[4] or stored[2] then return {'stale'} end

local ACCEPT_BY, ACCEPTED, TIMELINE = ',"accept_by":', ',"accepted":[', ',"timeline":['

-- Where the match's own field is. Players' attributes come before it and flags after, and may use its name.
local function find_accept_by(record)
  local at = record:find(ACCEPT_BY, 1, true)
  if not record:find(ACCEPT_BY, at + 1, true) then return at end
  local masked = record:gsub('\\.', '__'):gsub('"[^"]*"', function(text) return (text:gsub('[][]', '_')) end)
  return match(masked, '()' .. ACCEPT_BY .. '%d', match(masked, '^[^\n]*\n[^\n]*\n[^\n]-,"teams":%b[]()'))
end

-- The record is cut after the last of `accepted`, which follows `accept_by`, or where that list would be.
local function open(record)
  local accept_by, cut = match(record, '^([%d.]+)()', find_accept_by(record) + #ACCEPT_BY)
  local m = {record = record, until_ms = floor(accept_by * 1000 + 0.5), accepted = {}, count = 0, new = {}}
  if record:sub(cut, cut + #ACCEPTED - 1) == ACCEPTED then
    local first = cut + #ACCEPTED - 1
    cut = record:find('%],"[%w_]+":', first)
    for _, id in ipairs(cjson.decode(record:sub(first, cut))) do m.accepted[id], m.count = true, m.count + 1 end
  end
  m.cut = cut
  return m
end

local at = seconds(now_ms)

-- `timeline` is the document's last field. Each yes gives the record a revision that it never had.
local function rewritten(m)
  local record, names = m.record, concat(m.new, ',')
  local entry = '{"at":' .. at .. ',"type":"accepted","player_id":'
  local entries = entry .. concat(m.new, '},' .. entry) .. '}]'
  local head, ending = record:find('\n', 1, true), record:find('}\n', m.cut, true)
  local timeline = record:find(TIMELINE, m.cut, true)
  return 'a' .. int(m.count) .. record:sub(head, m.cut - 1) .. (m.count > #m.new and ',' .. names or ACCEPTED .. names .. ']')
    .. record:sub(m.cut, timeline and ending - 2 or ending - 1) .. (timeline and ',' or TIMELINE) .. entries
    .. record:sub(ending)
end

local ticket_ids, player_ids = {}, {}
for ticket_id, player_id in ARGV[3]:gmatch('([^\t]*)\t([^\n]*)\n') do
  ticket_ids[#ticket_ids + 1], player_ids[#player_ids + 1] = ticket_id, player_id
end
load_tickets(ticket_ids)

local proposals, answers = {}, {}

local function accept(t, player_id)
  local m = proposals[t.match] or open(call('HGET', K.matches, t.match))
  proposals[t.match] = m
  local on_ticket = ('\31' .. details(t).players .. '\31'):find('\31' .. player_id .. '\31', 1, true)
  if not on_ticket or m.accepted[player_id] or m.until_ms <= now_ms then return '' end
  local name = quote(player_id)
  m.accepted[player_id], m.count, m.new[#m.new + 1] = true, m.count + 1, name
  emit('match.accepted', '{"id":"' .. t.match .. '","queue":"' .. place(t.pool).queue .. '","player_id":' .. name .. '}')
  return int(m.count)
end

for i, ticket_id in ipairs(ticket_ids) do
  local t = tickets[ticket_id]
  answers[i] = t and t.status .. '\t' .. t.match .. '\t' .. (t.status == 'proposed' and accept(t, player_ids[i]) or '') or ''
end

local records = {}
for id, m in pairs(proposals) do
  if m.new[1] then
    m.record = rewritten(m)
    put(K.matches, id, m.record)
  end
  records[#records + 1], records[#records + 2] = id, m.record
end
return finish({concat(answers, '\n'), records})
