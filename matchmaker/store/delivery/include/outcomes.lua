-- Closes and opens gates as the fleet fails and succeeds.
--! include gates

-- One success outweighs this many failures. Behind a closed gate it lets as many new matches through.
local SUCCESS_WEIGHT = 4
-- A gate closes at this many strikes, unless the trouble is over within the grace.
local STRIKES_TO_CLOSE, MOST_STRIKES, GRACE_MS = 8, 32, 500
local FIRST_PROBE_MS, FAILURE_REMEMBERED_MS = 500, 60000
-- Regions and builds are named by tickets, so their number needs a limit.
local MOST_GATES = 1000

local function fleet_succeeded(name)
  local g = gate(name)
  if not g then return end
  g.strikes = max(g.strikes - SUCCESS_WEIGHT, 0)
  if not closed(g) then
    if g.strikes < STRIKES_TO_CLOSE then g.closed_at, g.shed_before = nil, nil end
    return save_gate(name, g.strikes > 0 and g)
  end
  if g.strikes == 0 then g.shed_before = nil end
  g.room, g.probes, g.probe_at = g.room + SUCCESS_WEIGHT, 0, now_ms + FIRST_PROBE_MS
  g.lapses = max(g.held_at, g.quiet_until) + GATE_LINGERS_MS
  save_gate(name, g)
end

local function close_gate(g, at_ms)
  if closed(g) then return end
  g.closed_at, g.held_at, g.probe_at = at_ms, at_ms, at_ms + FIRST_PROBE_MS
end

local function new_gate()
  local g = {strikes = 0, room = 0, probes = 0, quiet_until = 0, lapses = now_ms + FAILURE_REMEMBERED_MS}
  return call('HLEN', K.gates) < MOST_GATES and g
end

local function fleet_failed(name, quiet_ms, strikes)
  local g = gate(name) or new_gate()
  if not g then return end
  if g.strikes == 0 then g.struck_at = now_ms end
  g.strikes, g.room = min(g.strikes + strikes, MOST_STRIKES), max(g.room - 1, 0)
  if g.strikes >= STRIKES_TO_CLOSE and not g.shed_before then
    g.shed_before = max(now_ms, g.struck_at + GRACE_MS)
    close_gate(g, g.shed_before)
  end
  if quiet_ms > 0 then
    g.quiet_until = max(g.quiet_until, now_ms + quiet_ms)
    close_gate(g, now_ms)
  end
  g.lapses = max(now_ms, g.quiet_until) + FAILURE_REMEMBERED_MS
  save_gate(name, g)
end

-- `own` is empty where the region is the queue's only destination there.
local function record_outcome(region, own, outcome, quiet_ms)
  if outcome == 'started' then
    fleet_succeeded(region)
    if own == '' then return end
    fleet_succeeded(own)
    -- An open gate of its own shields it from the trouble that others have in its region.
    if gate(region) and not gate(own) then save_gate(own, new_gate()) end
  elseif outcome == 'failed' or not closed(gate(WORKERS_GATE)) then
    -- A match that lapses while the workers are behind says nothing about the fleet.
    if own == '' then return fleet_failed(region, quiet_ms, 1) end
    local in_outage = closed(gate(region)) and not gate(own)
    if not gate(own) or gate(own).strikes == 0 then fleet_failed(region, 0, 1) end
    fleet_failed(own, quiet_ms, in_outage and STRIKES_TO_CLOSE or 1)
  end
end
