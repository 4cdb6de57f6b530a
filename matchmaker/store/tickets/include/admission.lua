-- Decides whether a new ticket is taken, and completes it from what the realm knows of its players.
--! include players notes lockouts playing

local MINUTE_MS = 60000

local function recent_joins(q, id)
  local joins = {}
  for at in (get(K.notes, 'joins\t' .. q.name .. '\t' .. id) or ''):gmatch('%S+') do
    if math.abs(now_ms - at) < MINUTE_MS then joins[#joins + 1] = at end
  end
  return joins
end

local function percentile(q, rating_text)
  local ranks = key('ranks:' .. q.board)
  local total = call('ZCARD', ranks)
  if total == 0 then return 50 end
  return 50 * (call('ZCOUNT', ranks, '-inf', '(' .. rating_text) + call('ZCOUNT', ranks, '-inf', rating_text)) / total
end

-- For store/planning/casts.py.
local function of_roles(q, record)
  local parts = {select(3, match(q.initial, '^' .. F:rep(3))) .. ','}
  for role, rating, mu, sigma in record:gmatch('\30' .. F:rep(4)) do
    parts[#parts + 1] = role .. ',' .. rating .. ',' .. mu .. ',' .. sigma .. ','
  end
  return concat(parts)
end

-- A skill is `rating` or `rating,mu,sigma`, or `?` for the stored one.
local function look_up_ratings(q, t, ids)
  local skills, sum, highest = split(t.skills, '[^;]+'), 0, -INF
  for i = 1, #skills do
    local exact
    if skills[i] == '?' then
      local record, mu, sigma = call('HGET', key('board:' .. q.board), ids[i]) or q.initial
      exact, mu, sigma = match(record, '^' .. F:rep(3))
      skills[i] = int(floor(exact + 0.5)) .. ((sigma ~= '' or q.by_role) and ',' .. mu .. ',' .. sigma or '')
      if q.by_role then skills[i] = skills[i] .. ',' .. of_roles(q, record) end
    end
    local rounded = match(skills[i], '^[^,]*')
    local value = q.percentile and percentile(q, exact or rounded) or tonumber(rounded)
    sum, highest = sum + value, max(highest, value)
  end
  t.skills = concat(skills, ';')
  t.rating = int(floor((q.party_max and highest or sum / #skills) + 0.5))
end

local function party_spread(q, t, ids)
  if t.rating == '' then look_up_ratings(q, t, ids) end
  local lowest, highest = INF, -INF
  for rating in t.skills:gmatch('([^,;]+)[^;]*') do
    lowest, highest = min(lowest, tonumber(rating)), max(highest, tonumber(rating))
  end
  return highest - lowest
end

local function searches(t, queue)
  for _, f in ipairs(filings(t)) do
    if place(f.pool).queue == queue then return true end
  end
end

-- The refusal's word, its details and its code if that is another word; or nil.
-- `t` is the ticket's filing in the queue, and `old` the ticket that it replaces.
local function refusal(q, t, ids, old)
  if q.draining and not (old and searches(old, q.name)) then return 'queue_closed', q.name end
  local spread = q.max_party_spread and ids[2] and party_spread(q, t, ids)
  if spread and spread > q.max_party_spread then
    return 'party_spread', int(spread) .. '\t' .. int(q.max_party_spread) .. '\t' .. q.name, 'invalid'
  end
  for i = 1, #ids do
    local holder = held_by(ids[i])
    if holder and not (old and holder == old.id) then return 'already_queued', ids[i] .. '\t' .. holder end
  end
  local longest_ms, offender = 0, nil
  -- A leaver may return to their match, so store/tickets/joining.py sees to the lock-outs of those who join one.
  for i = 1, q.penalties and not t.pool:find(':+', 1, true) and #ids or 0 do
    local wait_ms = locked_for_ms(ids[i], q.penalties)
    if wait_ms > longest_ms then longest_ms, offender = wait_ms, ids[i] end
  end
  if offender then return 'locked_out', offender .. '\t' .. int(longest_ms) end
  for i = 1, q.exclusive and #ids or 0 do
    local match_id = live_match(ids[i], q.exclusive)
    if match_id then return 'playing', ids[i] .. '\t' .. match_id, 'conflict' end
  end
  for i = 1, q.joins_per_minute and #ids or 0 do
    local joins = recent_joins(q, ids[i])
    if #joins >= q.joins_per_minute then
      return 'rate_limited', ids[i] .. '\t' .. int(joins[#joins - q.joins_per_minute + 1] + MINUTE_MS - now_ms)
    end
  end
  if t.pool ~= q.name and not place(t.pool).listed and call('SISMEMBER', K.pools, t.pool) == 0
    and call('SCARD', K.pools) >= q.max_pools
    and tonumber(call('HGET', K.stats, q.name .. ' pools') or 0) >= q.max_pools then
    return 'too_many_pools', q.name, 'rate_limited'
  end
end

-- Completes a filing by its queue's board and rules.
local function file(q, t, ids)
  if t.rating == '' then look_up_ratings(q, t, ids) end
  for i = 1, #ids do
    local id = ids[i]
    local until_text = q.quit_penalty and get(K.notes, 'quit\t' .. id)
    if until_text and tonumber(until_text) > (tonumber(t.penalty) or now_ms) then t.penalty = until_text end
    if q.joins_per_minute then
      local joins = recent_joins(q, id)
      joins[#joins + 1] = now_text
      note('joins\t' .. q.name .. '\t' .. id, concat(joins, ' '), int(now_ms + MINUTE_MS))
    end
  end
end

-- `rows` are the ticket's filings as they arrived. The first is the ticket, whose queue sets its time limits.
local function admit(rows, seq, old)
  local t = rows[1]
  local q, ids, penalized = t.rules, t.ids, false
  t.created = old and old.created or now_text
  q.deadline = q.deadline or deadline(now_ms, tonumber(q.ttl), tonumber(q.beat))
  t.deadline = old and deadline(tonumber(old.created), tonumber(q.ttl), tonumber(q.beat)) or q.deadline
  for i = 1, #rows do
    file(rows[i].rules, rows[i], ids)
    penalized = penalized or rows[i].penalty ~= ''
  end
  for i = 1, #ids do
    local p = move_on(ids[i])
    p.latest = t.id
    save_player(ids[i], p)
  end
  -- A quit penalty goes by arrival order, so a leaver must not inherit a friend's place in it.
  t.seq = old and not penalized and old.seq or format('%010x', seq)
  for i = 1, #rows do
    local f = rows[i]
    f.fixed = t.seq .. '\t' .. t.created .. '\t' .. f.rating .. '\t' .. f.pool .. '\t' .. t.size .. '\t' .. f.kind .. '\t'
      .. t.connection .. '\t' .. q.ttl .. '\t' .. q.beat .. '\t' .. f.penalty .. '\t' .. f.skills .. '\t' .. t.players .. '\t'
      .. f.facts .. '\t' .. f.seat .. '\t' .. t.body
    if rows[2] then
      t.also = (t.also or '') .. FILING .. f.fixed
      count(f.rules.name .. ' shared', 1)
    end
  end
  tickets[t.id] = t
  save(t)
end
