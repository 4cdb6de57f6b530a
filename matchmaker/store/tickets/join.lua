-- Takes tickets in order, and matches each on arrival where that needs no planner.
--
-- ARGV[3]  JSON: the rules of the tickets' queues (store/configuration/queues.py)
-- ARGV[4]  one line a ticket (store/tickets/rows.py)
-- ARGV[5]  16 random characters a ticket, for match ids
-- ARGV[6]  the rules as include/shortcut.lua reads them; empty unless all are plain tickets of one queue,
--          whose keys then come first in KEYS
-- Answer   one line for each ticket taken so far; the caller sends the rest again:
--          `joined status match estimate`, `known <state>`, or a refusal's word and details
-- Events   ticket.waiting, match.<status>, ticket.expired, ticket.cancelled (replaced)
--! first shortcut
--! include gates states admission search documents

local MOST_EFFORT = 1500
local ROW = F:rep(11) .. '([^\n]*)\n'

local queues = cjson.decode(ARGV[3])
local arrivals, ticket_ids, player_ids = {}, {}, {}
for id, replaces, rating, pool, size, kind, connection, skills, names, known, extras, body in ARGV[4]:gmatch(ROW) do
  local ids = size == '1' and {names} or split(names, '[^\31]+')
  arrivals[#arrivals + 1] = {
    id = id, status = 'waiting', deadline = '', ended = '', match = '', reason = '', terms = '', requeues = '',
    not_before = '', watched = '', rating = rating, pool = pool, size = size, kind = kind, connection = connection,
    penalty = '', skills = skills, players = names, facts = known, seat = extras, body = body, pooled = false,
    replaces = replaces, ids = ids,
  }
  ticket_ids[#ticket_ids + 1] = id
  for i = 1, #ids do player_ids[#player_ids + 1] = ids[i] end
end
load_tickets(ticket_ids)

-- Later tickets must see earlier ones, so pools are written as we go. A key that was not declared must
-- therefore be found now, before the first write.
for _, id in ipairs(load_players(player_ids)) do
  if tickets[id] and tickets[id].status == 'waiting' then keyed(tickets[id].pool) end
end
for i = 1, #arrivals do
  local old = arrivals[i].replaces ~= '' and ticket(arrivals[i].replaces)
  if old and old.status == 'waiting' then keyed(old.pool) end
end
if missing then return missing end

local function same_content(old, t)
  return details(old).body == t.body and old.players == t.players and place(old.pool).queue == place(t.pool).queue
    and (t.body ~= '' or old.rating == t.rating)
end

local function refuse(word, detail, code)
  count('/refused ' .. (code or word), 1)
  return word .. '\t' .. detail
end

local function irreplaceable(q, t, old)
  if not old then return refuse('not_found', '') end
  if old.status ~= 'waiting' or overdue(old) then
    return refuse('not_waiting', overdue(old) and 'expired' or old.status, 'conflict')
  end
  for i = 1, #t.ids do
    if held_by(t.ids[i]) == old.id and place(old.pool).queue == q.name then return nil end
  end
  return refuse('unrelated', '', 'invalid')
end

local last_seq, swept = nil, 0

local function leave_pool(t)
  if t.pooled and t.status ~= 'waiting' then
    call('ZREM', keyed(t.pool).key, member(t))
    t.pooled = false
  end
end

local function join(t, position)
  local q, known = queues[place(t.pool).queue], ticket(t.id)
  if known then
    -- A record with no pool was cancelled before it arrived.
    return (known.pool == '' or same_content(known, t)) and 'known\t' .. state(known) or refuse('conflict', '')
  end
  local old = t.replaces ~= '' and ticket(t.replaces)
  local problem = t.replaces ~= '' and irreplaceable(q, t, old)
  if problem then return problem end
  local word, detail, code = refusal(q, t, t.ids, old)
  if word then return refuse(word, detail, code) end

  if not last_seq then
    -- The script's first write, which Redis refuses at maxmemory.
    last_seq, writing = call('HINCRBY', K.meta, 'seq', int(#arrivals)) - #arrivals, true
  end
  if old then close(old, 'cancelled', 'replaced', now_text) end
  admit(q, t, t.ids, last_seq + position, old)
  -- Tickets that were expired or replaced on the way must not stand in the search.
  for i = swept + 1, #changed do leave_pool(changed[i]) end
  swept = #changed

  local pool_key = keyed(t.pool).key
  -- The second result is the group's region or, with no group, whether the search proved that there is none.
  local group, found_out
  -- Behind a closed gate only the planner makes matches, for those who have waited longest.
  local gated = q.delivered and (t.facts == '' and held_back(q.name, '') or closed(gate(WORKERS_GATE)))
  if q.arrival and t.size == '1' and not old and not gated then
    group, found_out = (q.arrival == 'duel' and closest_partner or tightest_group)(q, pool_key, t)
  end
  if group and q.delivered and held_back(q.name, found_out) then group, found_out = nil, false end
  if group then
    local id = ARGV[5]:sub(16 * position - 15, 16 * position)
    q.due = q.due or int(now_ms + q.status_ms)
    t.arriving = true
    found(id, q.status, document(q, id, group, found_out), '', q.due, group, 'human', pace(q, group))
    for i = 1, #group - 1 do leave_pool(group[i]) end
    return 'joined\t' .. t.status .. '\t' .. id .. '\t'
  end

  call('ZADD', pool_key, t.rating, member(t))
  t.pooled = true
  if t.pool ~= q.name then list_pool(t.pool, true) end
  announce(t)
  if not q.paused then
    mark(t.pool, found_out and min(now_ms + (q.first_step_ms or INF), tonumber(t.penalty) or INF) or now_ms)
  end
  return old and 'known\t' .. state(t) or 'joined\twaiting\t\t' .. estimate(t)
end

local answers = {}
for position = 1, #arrivals do
  answers[position] = join(arrivals[position], position)
  if effort > MOST_EFFORT then break end
end
return finish(concat(answers, '\n'))
