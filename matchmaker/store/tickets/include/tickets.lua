-- Tickets, and the indexes that follow from them.
-- Scripts change a ticket's table and `save` it; its indexes are put right once, at the end.
--! include marks records
--! keys tickets deadlines finals pools connections

local IDS_PER_FINAL = 100
local ACTIVE = {waiting = true, proposed = true, placing = true}
local HELD = {proposed = true, placing = true}

local tickets, changed = {}, {}

local function load_tickets(ids)
  local records = fetch(K.tickets, ids)
  for i = 1, #ids do
    local id = ids[i]
    if tickets[id] == nil then tickets[id] = records[i] and parse_ticket(id, records[i]) end
  end
end

local function ticket(id)
  if tickets[id] == nil then
    local record = call('HGET', K.tickets, id)
    tickets[id] = record and parse_ticket(id, record)
  end
  return tickets[id]
end

local function save(t)
  if not t.saved then
    t.saved = true
    changed[#changed + 1] = t
  end
end

local places = {}

-- A pool's queue and keys. A pool is named `queue`, or `queue:digest` under split_by.
local function place(pool)
  local p = places[pool]
  if not p then
    p = {queue = match(pool, '^[^:]*')}
    places[pool] = p
  end
  return p
end

local function keyed(pool)
  local p = place(pool)
  if not p.key then p.key, p.arrivals = key('pool:' .. pool), key('arrivals:' .. p.queue) end
  return p
end

-- Equal ratings sort by member, so arrival order comes first. Size and rating save join.lua a look-up.
local function member(t)
  t.member = t.member or t.seq .. ' ' .. t.size .. ' ' .. t.rating .. ' ' .. t.id
  return t.member
end

local function players_of(t) return split(details(t).players, '[^\31]+') end

local function overdue(t)
  return t.status == 'waiting' and t.deadline ~= '' and tonumber(t.deadline) <= now_ms
end

local function announce(t)
  local ids = t.size == '1' and quote(details(t).players) or t.size == '' and ''
    or quote(players_of(t)):sub(2, -2)
  emit('ticket.' .. t.status, '{"id":' .. quote(t.id) .. ',"queue":"' .. place(t.pool).queue
    .. '","player_ids":[' .. ids .. (t.reason == '' and ']}' or '],"reason":' .. quote(t.reason) .. '}'))
end

-- Which configuration, and whose wait, set the limits when the ticket left its pool.
local function terms(waited_ms) return format('%s:%d', match(version, '^%d*'), waited_ms) end

local function close(t, status, reason, at_text)
  t.status, t.reason, t.ended, t.deadline = status, reason, at_text, ''
  t.terms = terms(at_text - t.created)
  count(place(t.pool).queue .. ' ' .. status, 1)
  announce(t)
  save(t)
end

local function expiry_reason(t)
  local ttl = tonumber(details(t).ttl)
  return ttl and t.created + ttl <= tonumber(t.deadline) and 'ticket_ttl' or 'heartbeat_ttl'
end

local function expire(t) close(t, 'expired', expiry_reason(t), t.deadline) end

-- A ticket that a match holds only loses its return to the queue.
local function cancel(t, reason)
  if overdue(t) then
    expire(t)
  elseif t.status == 'waiting' then
    close(t, 'cancelled', reason, now_text)
  elseif HELD[t.status] and t.reason == '' then
    t.reason = reason
    save(t)
  end
end

local function deadline(created_ms, ttl_ms, beat_ms)
  local at_ms = min(ttl_ms and created_ms + ttl_ms or INF, beat_ms and now_ms + beat_ms or INF)
  return at_ms < INF and int(at_ms) or ''
end

local function index(t)
  local waiting, was_waiting = t.status == 'waiting', t.was == 'waiting'
  local held_in = HELD[t.was] and t.stood_in or t.pool
  local newly_held = (HELD[t.status] and 1 or 0) - (HELD[t.was] and 1 or 0)
  for i = 1, t.also and #filings(t) or 1 do
    local f = t.also and filings(t)[i] or t
    local queue = place(f.pool).queue
    if waiting ~= t.pooled then score(keyed(f.pool).key, member(f), waiting and f.rating) end
    if waiting ~= was_waiting then
      score(keyed(f.pool).arrivals, member(f), waiting and t.created)
      if i > 1 then count(queue .. ' visiting', waiting and 1 or -1) end
      -- Only a party's further players are counted, so that a solo ticket costs no write.
      if t.size ~= '1' then
        local companions = (t.size - 1) * (waiting and 1 or -1)
        count(queue .. ' companions', companions)
        if i > 1 then count(queue .. ' visiting companions', companions) end
      end
    end
    -- A ticket that another queue's match holds may come back, which apply.lua must know.
    if newly_held ~= 0 then count(queue .. (f.pool == held_in and ' held' or ' away'), newly_held) end
  end
  if was_waiting or waiting and t.deadline ~= '' then
    score(K.deadlines, t.id, waiting and t.deadline ~= '' and t.deadline)
  end
  if t.connection ~= '' then score(K.connections, t.connection .. '\t' .. t.id, ACTIVE[t.status] and '0' or false) end
end

-- Keeps the set of split pools that have tickets, and each queue's count of them.
local function list_pool(pool, has_tickets)
  if place(pool).listed == has_tickets then return end
  place(pool).listed = has_tickets
  if call(has_tickets and 'SADD' or 'SREM', K.pools, pool) == 0 then return end
  local field = place(pool).queue .. ' pools'
  if call('HINCRBY', K.stats, field, has_tickets and '1' or '-1') <= 0 then call('HDEL', K.stats, field) end
end

-- What is left to do once the records are written.
local function follow_up(finals, woken)
  -- Retention is the same for all, so a list is in order, at half of a sorted set's memory.
  for i = 1, #finals, IDS_PER_FINAL do
    call('RPUSH', K.finals, now_text .. '\t' .. concat(finals, '\t', i, min(i + IDS_PER_FINAL - 1, #finals)))
  end
  for pool, p in pairs(places) do
    if p.key and pool ~= p.queue then list_pool(pool, call('EXISTS', p.key) == 1) end
  end
  -- A user who may not publish must not fail a script that has already written.
  if woken[1] then redis.pcall('PUBLISH', K.tickets, concat(woken, '\t')) end
end

closers[#closers + 1] = function()
  if not changed[1] then return end
  local records, finals, woken = pending(hashes, K.tickets), {}, {}
  for i = 1, #changed do
    local t = changed[i]
    index(t)
    if not ACTIVE[t.status] then finals[#finals + 1] = t.id end
    if t.watched ~= '' and t.status ~= t.was then woken[#woken + 1] = t.id end
    records[t.id] = t.status .. '\t' .. t.deadline .. '\t' .. t.ended .. '\t' .. t.match .. '\t' .. t.reason .. '\t'
      .. t.terms .. '\t' .. t.requeues .. '\t' .. t.not_before .. '\t' .. t.watched .. '\t' .. t.fixed .. (t.also or '')
  end
  return function() follow_up(finals, woken) end
end
