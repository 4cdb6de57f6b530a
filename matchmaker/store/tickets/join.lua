-- Takes tickets in order, and matches each on arrival where that needs no planner.
--
-- ARGV[3]  JSON: the rules of the tickets' queues (store/configuration/queues.py)
-- ARGV[4]  one line a ticket, and another for each queue in its `also` (store/tickets/rows.py)
-- ARGV[5]  16 random characters a ticket, for match ids
-- Answer   one line for each ticket taken so far; the caller sends the rest again:
--          `joined status match estimate`, `known <state>`, or a refusal's word and details
-- Events   ticket.waiting, match.<status>, ticket.expired, ticket.cancelled (replaced)
--! include gates states admission search documents

local MOST_EFFORT = 1500
local ROW = F:rep(11) .. '([^\n]*)\n'
local FURTHER_QUEUE = '\31'

local queues = cjson.decode(ARGV[3])
-- Each arrival is a list of its filings. `searched` has the pools of them all.
local arrivals, searched, ticket_ids, player_ids = {}, {}, {}, {}
for id, replaces, rating, pool, size, kind, connection, skills, names, known, extras, body in ARGV[4]:gmatch(ROW) do
  local ids = size == '1' and {names} or split(names, '[^\31]+')
  local row = {
    id = id, status = 'waiting', deadline = '', ended = '', match = '', reason = '', terms = '', requeues = '',
    not_before = '', watched = '', rating = rating, pool = pool, size = size, kind = kind, connection = connection,
    penalty = '', skills = skills, players = names, facts = known, seat = extras, body = body, pooled = false,
    replaces = replaces, ids = ids, rules = queues[place(pool).queue],
  }
  searched[pool] = true
  if replaces == FURTHER_QUEUE then
    table.insert(arrivals[#arrivals], row)
  else
    arrivals[#arrivals + 1], ticket_ids[#ticket_ids + 1] = {row}, id
    for i = 1, #ids do player_ids[#player_ids + 1] = ids[i] end
  end
end
load_tickets(ticket_ids)
load_players(player_ids)

local function same_content(old, t)
  return details(old).body == t.body and old.players == t.players
    and place(filings(old)[1].pool).queue == t.rules.name and (t.body ~= '' or old.rating == t.rating)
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

-- Later tickets must see earlier ones, so the searched pools are written as we go. `finish` does the others.
local function leave_pools(t)
  if not t.pooled or t.status == 'waiting' then return end
  t.pooled = false
  for _, f in ipairs(filings(t)) do
    if searched[f.pool] then call('ZREM', keyed(f.pool).key, member(f)) else t.pooled = true end
  end
end

-- `t` is a filing in the queue. Returns its group and region or, with no group, whether there is provably none.
local function search(q, t)
  -- Behind a closed gate only the planner makes matches, for those who have waited longest.
  local gated = q.delivered and (t.facts == '' and held_back(q.name, '', '') or closed(gate(WORKERS_GATE)))
  if gated or not q.arrival or t.size ~= '1' or for_planner(t) then return nil end
  local group, found_out = (q.arrival == 'duel' and closest_partner or tightest_group)(q, keyed(t.pool).key, t)
  if group and q.delivered and held_back(q.name, found_out, facts(t).attributes) then return nil end
  return group, found_out
end

local function join(rows, position)
  local t = rows[1]
  local known = ticket(t.id)
  if known then
    -- A record with no pool was cancelled before it arrived.
    return (known.pool == '' or same_content(known, t)) and 'known\t' .. state(known) or refuse('conflict', '')
  end
  local old = t.replaces ~= '' and ticket(t.replaces)
  local problem = t.replaces ~= '' and irreplaceable(t.rules, t, old)
  if problem then return problem end
  for i = 1, #rows do
    local word, detail, code = refusal(rows[i].rules, rows[i], t.ids, old)
    if word then return refuse(word, detail, code) end
  end

  if not last_seq then
    -- The script's first write, which Redis refuses at maxmemory.
    last_seq, writing = call('HINCRBY', K.meta, 'seq', int(#arrivals)) - #arrivals, true
  end
  if old then close(old, 'cancelled', 'replaced', now_text) end
  admit(rows, last_seq + position, old)
  -- Tickets that were expired or replaced on the way must not stand in the search.
  for i = swept + 1, #changed do leave_pools(changed[i]) end
  swept = #changed

  for i = 1, old and 0 or #rows do
    local q = rows[i].rules
    local group, found_out = search(q, filing_in(t, rows[i].pool))
    if group then
      local id = ARGV[5]:sub(16 * position - 15, 16 * position)
      q.due = q.due or int(now_ms + q.status_ms)
      t.arriving = true
      found(id, q.status, document(q, id, group, found_out), '', q.due, group, 'human', pace(q, group))
      for j = 1, #group - 1 do leave_pools(group[j]) end
      return t.also and 'known\t' .. state(t) or 'joined\t' .. t.status .. '\t' .. id .. '\t'
    end
    rows[i].has_no_match = found_out
  end

  for i = 1, #rows do
    local q, f = rows[i].rules, filing_in(t, rows[i].pool)
    call('ZADD', keyed(f.pool).key, f.rating, member(f))
    if f.pool ~= q.name then list_pool(f.pool, true) end
    if not q.paused then
      mark(f.pool, rows[i].has_no_match and min(now_ms + (q.first_step_ms or INF), tonumber(rows[i].penalty) or INF) or now_ms)
    end
  end
  t.pooled = true
  announce(t)
  return (old or t.also) and 'known\t' .. state(t) or 'joined\twaiting\t\t' .. estimate(t)
end

local answers = {}
for position = 1, #arrivals do
  answers[position] = join(arrivals[position], position)
  if effort > MOST_EFFORT then break end
end
local reply = finish(concat(answers, '\n'))

-- Only the search can tell which other pools a partner waits in. If their keys are missing, what was
-- written on the way is taken back.
if missing and last_seq then
  call('HINCRBY', K.meta, 'seq', int(-#arrivals))
  for _, t in ipairs(changed) do
    for _, f in ipairs(filings(t)) do
      local pool_key = searched[f.pool] and keyed(f.pool).key
      if pool_key and t.was == 'waiting' then
        call('ZADD', pool_key, f.rating, member(f))
      elseif pool_key then
        call('ZREM', pool_key, member(f))
      end
    end
  end
  for pool in pairs(searched) do
    if pool ~= place(pool).queue then list_pool(pool, call('EXISTS', keyed(pool).key) == 1) end
  end
end
return reply
