-- The rules that a match made on arrival must keep. tests/oracle.py holds them to the planner's.
--! include tickets

-- A schedule is {step_ms, value, ...}, where -1 lifts the limit.
local function limit(schedule, waited_ms)
  if not schedule then return INF end
  local i = #schedule - 1
  while i > 1 and schedule[i] > waited_ms do i = i - 2 end
  return schedule[i + 1] < 0 and INF or schedule[i + 1]
end

local NO_FACTS = {blocked = '', region = '', attributes = ''}

-- The ticket has a field that these rules do not know (store/configuration/arrival.py).
local function for_planner(t) return details(t).facts == '?' end

local function facts(t)
  if details(t).facts == '' then return NO_FACTS end
  if not t.known then
    local max_gap, guest, region, rtt, attributes, blocked = match(t.facts, '^(.-)\30(.-)\30(.-)\30(.-)\30(.-)\30(.*)$')
    t.known = {max_gap = tonumber(max_gap), guest = guest ~= '', region = region, attributes = attributes, blocked = blocked}
    for name, ms in rtt:gmatch('([^\31]+)\31([^\31]+)') do
      t.known.rtt = t.known.rtt or {}
      t.known.rtt[name] = tonumber(ms)
    end
  end
  return t.known
end

local function picky(t) return details(t).facts ~= '' or t.penalty ~= '' end

-- max_gap, blocked and quit_penalty, as `a` sees `b`.
local function accepts(a, b)
  local f = facts(a)
  if f.max_gap and math.abs(a.rating - b.rating) > f.max_gap then return false end
  if f.blocked ~= '' and f.blocked:find('\31' .. details(b).players .. '\31', 1, true) then return false end
  return a.penalty == '' or tonumber(a.penalty) <= now_ms or a.seq < b.seq
end

-- How many tickets know nothing of the region, and the worst ping to it; nil if one cannot reach it.
local function reach(q, group, region)
  local strangers, worst_ms = 0, 0
  for i = 1, #group do
    local f, max_ms = facts(group[i]), limit(q.max_rtt, now_ms - group[i].created)
    local ms = f.rtt and f.rtt[region]
    if max_ms < INF and (f.rtt and (ms or INF) > max_ms or not f.rtt and f.region ~= '' and f.region ~= region) then
      return nil
    end
    if not ms and f.region ~= region then strangers = strangers + 1 end
    worst_ms = max(worst_ms, ms or 0)
  end
  return strangers, worst_ms
end

-- The best common region: empty if nobody knows of any, nil if none is within reach.
local function common_region(q, group)
  local names = {}
  for i = 1, #group do
    local f = facts(group[i])
    if f.region ~= '' then names[f.region] = true end
    for name in pairs(f.rtt or {}) do names[name] = true end
  end
  if not next(names) then return '' end
  local best, fewest, lowest_ms = nil, INF, INF
  for name in pairs(names) do
    local strangers, ms = reach(q, group, name)
    if strangers and (strangers < fewest or strangers == fewest and (ms < lowest_ms or ms == lowest_ms and name < best)) then
      best, fewest, lowest_ms = name, strangers, ms
    end
  end
  return best
end

-- The wait that sets match-wide limits. The newest ticket is the one arriving.
local function pace(q, group)
  local longest_ms = 0
  if q.widen_by_oldest then
    for i = 1, #group do longest_ms = max(longest_ms, now_ms - group[i].created) end
  end
  return longest_ms
end

-- The group's region, or nil if it breaks a rule.
local function judge(q, group, spread)
  if spread > limit(q.window, pace(q, group)) then return nil end
  local plain = true
  for i = 1, #group do
    if picky(group[i]) then
      plain = false
      for j = 1, #group do
        if i ~= j and not accepts(group[i], group[j]) then return nil end
      end
    end
  end
  return plain and '' or common_region(q, group)
end
