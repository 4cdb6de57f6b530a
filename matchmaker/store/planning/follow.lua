-- Tells a worker's copy of a pool what has changed, from the events since it last looked. A ticket has an
-- event whenever it enters or leaves a pool.
--
-- ARGV[3]  the pool
-- ARGV[4]  the copy's place in the stream (include/surveys.lua)
-- ARGV[5]  the most events that are worth reading in all
-- ARGV[6]  not empty if the queue goes by when its players' matches ended
-- Answer   nothing if too many events have passed, or some are gone; otherwise {the new place; the pool's
--          size once that is the end, or -1; ids; their records if they wait; the pool's openings;
--          the players whose matches have ended}
--! include surveys outlines
--! keys matches

local EVENTS_PER_CALL = 200
local TAKES_TICKETS = {['match.proposed'] = true, ['match.placing'] = true, ['match.ready'] = true}

local pool, last_id, passed = ARGV[3], match(ARGV[4], '^(%S+) (%d+)$')
local pool_key, queue = key('pool:' .. pool), match(pool, '^[^:]*')
if call('EXISTS', K.events) == 0 then return finish({}) end
local stream = stream_facts()
local unread = stream['entries-added'] - passed
if unread < 0 or unread > min(stream.length, tonumber(ARGV[5])) then return finish({}) end
local entries = call('XRANGE', K.events, '(' .. last_id, '+', 'COUNT', int(EVENTS_PER_CALL))
-- After a failover, this may be another history than the one that the copy followed.
if #entries ~= min(unread, EVENTS_PER_CALL) then return finish({}) end

-- An event names one queue, so once this one has shared a ticket with another, any event may concern it.
local shares = entries[1] and call('HEXISTS', K.stats, queue .. ' shared') == 1
local ids, seen, finishers = {}, {}, {}
for _, entry in ipairs(entries) do
  local kind, data = entry[2][4], entry[2][8]
  local event = TAKES_TICKETS[kind] and document_outline(data, 1) or kind:find('^ticket%.') and cjson.decode(data)
  if event and (shares or event.queue == queue) then
    for _, id in ipairs(event.ticket_ids or {event.id}) do
      if not seen[id] then seen[id], ids[#ids + 1] = true, id end
    end
  end
  if kind == 'match.finished' and ARGV[6] ~= '' then
    local record = call('HGET', K.matches, match(data, '"id":"([^"]*)"'))
    local ended = record and outline(record)
    if ended and ended.queue == queue then finishers[#finishers + 1] = concat(ended.player_ids, '\n') end
  end
  last_id = entry[1]
end

local records = fetch(K.tickets, ids)
for i = 1, #ids do records[i] = records[i] and records[i]:find('^waiting\t') and records[i] or '' end
local size = #entries == unread and call('ZCARD', pool_key) or -1
local place = last_id .. ' ' .. int(passed + #entries)
return finish({place, size, concat(ids, '\n'), concat(records, '\n'), openings(pool), concat(finishers, '\n')})
